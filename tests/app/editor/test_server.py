import sys

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig, LanguageClient

pytestmark = pytest.mark.asyncio
SLIP = "Let $t > 0$.\n\n🙂 So $(t+1)^2 = t^2 - 2t + 1$.\n"


@pytest_lsp.fixture(config=ClientServerConfig([sys.executable, "-m", "derive", "lsp"]))
async def client(lsp_client: LanguageClient):
    await lsp_client.initialize_session(lsp.InitializeParams(lsp.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


async def published(client, uri):
    await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    return list(client.diagnostics[uri])


async def opened(client, path, text):
    item = lsp.TextDocumentItem(path.as_uri(), "markdown", 1, text)
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    return await published(client, item.uri)


def retype(client, uri, text):
    document = lsp.VersionedTextDocumentIdentifier(version=2, uri=uri)
    change = lsp.TextDocumentContentChangeWholeDocument(text)
    client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))


def applied(text, edit):
    lines = [line.encode("utf-16-le") for line in text.split("\n")]
    start, end = edit.range.start, edit.range.end
    line = lines[start.line]
    new = edit.new_text.encode("utf-16-le")
    lines[start.line] = line[: 2 * start.character] + new + line[2 * end.character :]
    return "\n".join(line.decode("utf-16-le") for line in lines)


async def test_each_action_clears_the_error_in_unsaved_text(client, tmp_path):
    path = tmp_path / "a.md"
    (error,), uri = await opened(client, path, SLIP), path.as_uri()
    assert (error.code, error.severity) == ("not-equal", lsp.DiagnosticSeverity.Error)
    asked = lsp.CodeActionParams(
        lsp.TextDocumentIdentifier(uri), error.range, lsp.CodeActionContext([])
    )
    actions = await client.text_document_code_action_async(asked)
    mended, ignored = (applied(SLIP, action.edit.changes[uri][0]) for action in actions)
    assert mended == SLIP.replace("- 2t", "+ 2t")
    for text in (mended, ignored):
        retype(client, uri, text)
        assert await published(client, uri) == []


async def test_hover_gives_the_verdict_and_how_the_symbol_was_read(client, tmp_path):
    await opened(client, path := tmp_path / "a.md", SLIP)
    at = lsp.HoverParams(lsp.TextDocumentIdentifier(path.as_uri()), lsp.Position(2, 8))
    text = (await client.text_document_hover_async(at)).contents.value
    assert text.startswith("wrong [not-equal]")
    assert "t: " in text.splitlines()[-1]


async def test_only_the_last_of_many_keystrokes_is_reported(client, tmp_path):
    path = tmp_path / "a.md"
    assert await opened(client, path, "") == []
    for end in range(len(SLIP) + 1):
        retype(client, path.as_uri(), SLIP[:end])
    assert [each.code for each in await published(client, path.as_uri())] == ["not-equal"]


async def test_the_settings_of_the_project_are_used(client, tmp_path):
    (tmp_path / "derive.toml").write_text('ignore = ["not-equal"]')
    assert await opened(client, tmp_path / "a.md", SLIP) == []


async def test_a_cell_is_checked_against_those_before_it(client, tmp_path):
    texts = {"cell:1": "Let $y = (t+1)^2$.", "cell:2": "$$\\frac{dy}{dt} = 2t - 2$$"}
    cells = [lsp.NotebookCell(lsp.NotebookCellKind.Markup, uri) for uri in texts]
    notebook = lsp.NotebookDocument((tmp_path / "a.ipynb").as_uri(), "jupyter-notebook", 1, cells)
    items = [lsp.TextDocumentItem(uri, "markdown", 1, text) for uri, text in texts.items()]
    client.notebook_document_did_open(lsp.DidOpenNotebookDocumentParams(notebook, items))
    while "cell:2" not in client.diagnostics:
        await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    assert [len(client.diagnostics[uri]) for uri in texts] == [0, 1]
