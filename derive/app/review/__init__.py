"""Asking a language model how a note is to be read."""
