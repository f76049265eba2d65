"""What a note has from the book that it belongs to: macros, and the equations that it cites."""
