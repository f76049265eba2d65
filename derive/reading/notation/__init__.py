"""A syntax tree as a draft term: names, products, calls, binders and probability."""
