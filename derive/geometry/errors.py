"""What can go wrong. Kept apart, so that catching these imports nothing heavy."""


class ClassError(ValueError):
    """The classes are not valid. The message names the key or argument."""


class FigureError(ValueError):
    """The figure cannot be drawn."""
