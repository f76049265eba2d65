"""What the server does on each message from the editor."""

from __future__ import annotations

import asyncio
import json
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from derive.app.editor.buffers import adopt_new_buffers
from derive.app.editor.checking import Checker
from derive.app.editor.dependencies import changed, settings_of
from derive.app.editor.view import View
from derive.app.project.exemptions import apply_baseline, without_ignored
from derive.app.project.notes import Note
from derive.app.project.outcome import RunOutcome, digest
from derive.app.project.settings import Settings, SettingsError
from derive.text.documents.formats import SUFFIXES, format_of
from derive.text.results import FileReport
from derive.version import __version__

PAUSE = 0.15  # seconds without a keystroke before a check starts
_BY_LANGUAGE = {"latex": ".tex", "tex": ".tex", "rst": ".rst", "typst": ".typ", "html": ".html"}
_NOTEBOOKS = lsp.NotebookDocumentSyncOptions(
    [lsp.NotebookDocumentFilterWithCells([lsp.NotebookCellLanguage("markdown")])]
)


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("derive", __version__, notebook_document_sync=_NOTEBOOKS)
        self.with_unchecked = False
        self.checker = Checker()
        self.views: dict[str, View] = {}
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._shown: dict[str, list[str]] = {}

    def recheck(self, uri: str) -> None:
        """Until it is done, nothing is offered that would edit text which has moved."""
        adopt_new_buffers(self.workspace)
        self._stop(uri)
        self._checks[uri] = asyncio.ensure_future(self._check(uri))

    def recheck_all(self) -> None:
        """A saved file may hold the macros, settings or equations of the others."""
        for uri in list(self._checks):
            self.recheck(uri)

    def forget(self, uri: str) -> None:
        self._stop(uri)
        for part in self._shown.pop(uri, ()):
            self._publish(part, [])

    def _stop(self, uri: str) -> None:
        if stale := self._checks.pop(uri, None):
            stale.cancel()
        for part in self._shown.get(uri, ()):
            self.views.pop(part, None)

    async def _check(self, uri: str) -> None:
        """Check it now, and again whenever another file that the report rests on changes."""
        while True:
            await asyncio.sleep(PAUSE)
            path, text, parts = self._content(uri)
            settings = settings_of(path)
            outcome = await self._outcome(path, text, settings)
            self._show(uri, parts, format_of(path), outcome.report)
            await changed(path, settings, outcome.digests)

    def _show(
        self, uri: str, parts: dict[str, int | None], format: str, report: FileReport
    ) -> None:
        self._shown[uri] = list(parts)
        for part, cell in parts.items():
            codec = self.workspace.position_codec
            view = self.views[part] = View(part, format, report, cell, codec)
            self._publish(part, view.diagnostics(self.with_unchecked))

    def _content(self, uri: str) -> tuple[Path, str, dict[str, int | None]]:
        """The file, its text, and the number of each of its cells."""
        path, texts = Path(to_fs_path(uri) or "untitled"), self.workspace.get_text_document
        notebook = self.workspace.get_notebook_document(notebook_uri=uri)
        if notebook is None:
            if path.suffix.lower() not in SUFFIXES:
                path = path.with_name(
                    path.name + _BY_LANGUAGE.get(texts(uri).language_id or "", ".md")
                )
            return path, texts(uri).source, {uri: None}
        uris = [
            cell.document for cell in notebook.cells if cell.kind == lsp.NotebookCellKind.Markup
        ]
        cells = [{"cell_type": "markdown", "source": texts(each).source} for each in uris]
        numbers: dict[str, int | None] = {each: at for at, each in enumerate(uris, 1)}
        return path.with_suffix(".ipynb"), json.dumps({"cells": cells}), numbers

    async def _outcome(self, path: Path, text: str, settings: Settings | str) -> RunOutcome:
        if isinstance(settings, str):
            return RunOutcome(FileReport(str(path), error=settings))
        if settings.excludes(path):
            return RunOutcome(FileReport(str(path)))
        outcome = await self.checker.check(Note(path, settings, text))
        report, digests = without_ignored(outcome.report, settings), dict(outcome.digests)
        if settings.baseline:
            digests[str(settings.baseline)] = digest(str(settings.baseline))
            try:
                (report,), _ = apply_baseline(settings.baseline, [report])
            except SettingsError as error:
                report = FileReport(str(path), error=str(error))
        return RunOutcome(report, digests)

    def _publish(self, uri: str, diagnostics: list[lsp.Diagnostic]) -> None:
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics))


def serve() -> None:
    server = Server()

    @server.feature(lsp.INITIALIZE)
    def configure(params: lsp.InitializeParams) -> None:
        options = params.initialization_options
        server.with_unchecked = isinstance(options, dict) and bool(options.get("unchecked"))

    def on(action: Any, *methods: str) -> None:
        for method in methods:
            server.feature(method)(lambda params: action(_uri(params)))

    on(server.recheck, lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE)
    on(server.recheck, lsp.NOTEBOOK_DOCUMENT_DID_OPEN, lsp.NOTEBOOK_DOCUMENT_DID_CHANGE)
    on(server.forget, lsp.TEXT_DOCUMENT_DID_CLOSE, lsp.NOTEBOOK_DOCUMENT_DID_CLOSE)
    for method in (lsp.TEXT_DOCUMENT_DID_SAVE, lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES):
        server.feature(method)(lambda _: server.recheck_all())

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)
    def actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        view = server.views.get(_uri(params))
        return list(view.actions(params.range)) if view else []

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        view = server.views.get(_uri(params))
        return view.hover(params.position) if view else None

    try:
        server.start_io()
    finally:
        server.checker.close()


def _uri(params: Any) -> str:
    uri: str = (getattr(params, "notebook_document", None) or params.text_document).uri
    return uri
