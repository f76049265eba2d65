"""Known results as data, and the comparison of a note's rows with them."""
