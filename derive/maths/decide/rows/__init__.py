"""Rows as a page states them, where not every hypothesis is known."""
