"""The boundaries between Gaussian classes: their equations, their kinds, and figures."""
