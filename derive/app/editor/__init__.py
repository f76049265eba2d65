"""The language server: the checker in an editor, as the author types."""
