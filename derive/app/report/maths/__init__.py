"""Maths for the HTML report: LaTeX and short plain text as MathML, and a font to set it in."""
