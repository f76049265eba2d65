"""From a checked formula to a standalone NumPy function."""
