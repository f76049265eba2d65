"""A file in, syntax trees out."""
