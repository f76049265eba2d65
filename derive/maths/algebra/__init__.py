"""Terms with shapes, and the normal form that proves two of them equal."""
