"""A page in, candidate claims out."""
