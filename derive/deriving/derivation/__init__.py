"""A derivation as a value: rows that were proved when they were made."""
