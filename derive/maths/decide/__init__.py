"""A claim in, a result out."""
