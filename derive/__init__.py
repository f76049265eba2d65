"""Check the steps of mathematical notes, rederive them, and generate LaTeX and kernels."""
