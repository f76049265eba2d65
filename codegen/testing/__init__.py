"""A user's own function, held against a compiled formula."""
