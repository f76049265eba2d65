"""The rows of a page, and the ways in which each may be meant."""
