"""Holding the results of a note against those of a key."""
