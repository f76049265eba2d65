"""The server's view follows the buffer, and the files that it rests on."""

import asyncio

import pytest
from lsprotocol import types as lsp

from tests.app.editor.test_server import SLIP, client, opened, published  # noqa: F401

pytestmark = pytest.mark.asyncio


async def codes(session, path):
    found = await asyncio.wait_for(published(session, path.as_uri()), 30)
    return [each.code for each in found]


async def test_only_the_protocols_line_ends_move_an_edit(client, tmp_path):  # noqa: F811
    for number, end in enumerate(["\n", "\r\n", "\r"]):
        path = tmp_path / f"{number}.md"
        lines = ["One\f two\u2028 three\x85 four\v.", "", "🙂\u2029 $(t+1)^2 = t^2 + 2t + 1$", ""]
        assert await opened(client, path, end.join(lines)) == []
        at = lines[2].index("+ 2t") + 1  # the face is two units wide
        sign = lsp.Range(lsp.Position(2, at), lsp.Position(2, at + 1))
        document = lsp.VersionedTextDocumentIdentifier(version=2, uri=path.as_uri())
        change = lsp.TextDocumentContentChangePartial(sign, "-")
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        (error,) = await published(client, path.as_uri())
        assert (error.code, error.range.start) == ("not-equal", sign.start)


async def test_a_change_on_disk_to_an_include_is_noticed(client, tmp_path):  # noqa: F811
    macros, path = tmp_path / "macros.tex", tmp_path / "a.tex"
    macros.write_text(r"\newcommand{\cross}{2t}")
    assert await opened(client, path, r"\input{macros} $$(t+1)^2 = t^2 + \cross + 1$$") == []
    macros.write_text(r"\newcommand{\cross}{3t}")
    assert await codes(client, path) == ["not-equal"]


async def test_settings_that_appear_break_and_go_are_noticed(client, tmp_path):  # noqa: F811
    settings, path = tmp_path / "derive.toml", tmp_path / "a.md"
    assert len(await opened(client, path, SLIP)) == 1
    for text, expected in [('ignore = ["not-equal"]', []), ("ignore = [", [None])]:
        (tmp_path / "draft").write_text(text)
        (tmp_path / "draft").replace(settings)
        assert await codes(client, path) == expected
    settings.unlink()
    assert await codes(client, path) == ["not-equal"]
