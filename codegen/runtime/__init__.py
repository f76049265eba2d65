"""Helpers that are copied, as source, into the generated modules that call them.

Their names start with an underscore because they are private there.
"""
