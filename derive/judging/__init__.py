"""Results in, findings out: each step gets its verdict, and each slip its blame."""
