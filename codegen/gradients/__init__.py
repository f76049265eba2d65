"""Gradients of a lowered formula, taken backwards through its graph so that they share its work."""
