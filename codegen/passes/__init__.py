"""Rewritings of a finished graph that make it quicker, and leave its value as it is."""
