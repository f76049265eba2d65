"""Derivations, their typesetting, and the compiler of formulas."""
