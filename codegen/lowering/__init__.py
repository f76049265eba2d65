"""From SymPy expressions to the lowered form."""
