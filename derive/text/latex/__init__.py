"""LaTeX to syntax trees that remember where each part was typed."""
