"""The commands, the Python calls, the reports and the editor."""
