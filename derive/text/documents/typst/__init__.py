"""Typst: its syntax, and as much of its code as notes use to build their formulas."""
