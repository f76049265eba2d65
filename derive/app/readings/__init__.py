"""A language model's readings, as they are kept in a project and found again in its notes."""
