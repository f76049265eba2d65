"""The editor's text, with lines counted as the protocol counts them."""

from __future__ import annotations

import io

from pygls.workspace import TextDocument, Workspace


class _Buffer(TextDocument):
    @property
    def lines(self) -> list[str]:
        """pygls also ends a line at a form feed or U+2028, and then puts edits in wrong places."""
        return io.StringIO(self.source, newline="").readlines()


def adopt_new_buffers(workspace: Workspace) -> None:
    for key, old in workspace.text_documents.items():
        if not isinstance(old, _Buffer):
            workspace.text_documents[key] = _Buffer(
                old.uri, old.source, old.version, old.language_id, position_codec=old.position_codec
            )
