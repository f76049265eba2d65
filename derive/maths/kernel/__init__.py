"""The only code that can make a `Theorem`. Everything else suggests what to prove, and how."""
