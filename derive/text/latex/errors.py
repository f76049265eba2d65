"""Why a formula could not be read, and the limits on what is read."""

from __future__ import annotations

from collections.abc import Callable

from derive.text.backstop import OUT_OF_MEMORY
from derive.text.results import Code

MAX_NESTING = 60
MAX_PARTS_READ = 100_000  # in one side, counting each time that a part is read again
MAX_DIGITS = 400
MAX_TOKENS_IN_SIDE = 10_000
MAX_TOKENS_TO_EDIT = 1_000  # each edit reads the side again
MAX_TOKENS_FROM_CALL = 10_000
# All the calls of a page may give this many tokens, and more for each one that was typed.
MAX_TOKENS_FROM_MACROS = 20_000
EXPANSION_PER_TOKEN = 10


class Unreadable(Exception):
    """`start` and `end` are offsets in the source."""

    def __init__(self, code: Code, message: str, start: int, end: int) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.start = start
        self.end = end


def failure(error: Exception, start: int, end: int) -> Unreadable:
    """Any error that reading one formula gave, as a reason to set only that formula aside."""
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, RecursionError):
        return Unreadable(Code.OVER_LIMIT, "this formula is nested too deeply", start, end)
    if isinstance(error, TimeoutError | MemoryError):
        return Unreadable(Code.OVER_LIMIT, str(error) or OUT_OF_MEMORY, start, end)
    message = f"derive failed here ({type(error).__name__}: {error}); please report it"
    return Unreadable(Code.INTERNAL_ERROR, message, start, end)


class Nesting:
    """Enter it once for each level of recursion; past a limit it raises what `refuse` makes."""

    def __init__(self, refuse: Callable[[str], Unreadable]) -> None:
        self.depth = self._entries = 0
        self._refuse = refuse

    def __enter__(self) -> None:
        if self.depth >= MAX_NESTING:
            raise self._refuse(f"this formula is nested more than {MAX_NESTING} levels deep")
        self._entries = self._entries + 1 if self.depth else 0
        if self._entries > MAX_PARTS_READ:
            raise self._refuse("this formula takes too much work to read")
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1
