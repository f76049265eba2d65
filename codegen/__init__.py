"""SymPy expressions to NumPy source: lower, verify by a round trip, print, and lay out."""
