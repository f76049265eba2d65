"""The one way in which code generation fails."""


class CodegenError(ValueError):
    """An expression cannot be turned into code that we would vouch for."""
