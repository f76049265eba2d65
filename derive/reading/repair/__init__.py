"""The small edits that would undo a slip, and the search for one that does."""
