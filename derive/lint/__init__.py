"""Symbol checks."""
