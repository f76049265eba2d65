"""How a module that `derive compile` wrote is told from one that holds somebody's work."""

from __future__ import annotations

import hashlib
import re

# Version 1 had no checksum, and this for its first line.
_VERSION_1 = re.compile(
    rb'"""The function `\w+`, written by `derive compile`\. It needs only NumPy\."""'
)


def _stamp(text: bytes) -> str:
    checksum = hashlib.sha256(text).hexdigest()[:12]
    return f"# Written by `derive compile`, which replaces it only while unedited ({checksum})."


def stamped(source: str) -> str:
    return f"{_stamp(source.encode())}\n{source}"


def is_ours(content: bytes) -> bool:
    # Git may have checked the file out with Windows line ends.
    first, _, rest = content.replace(b"\r\n", b"\n").partition(b"\n")
    return first == _stamp(rest).encode() or _VERSION_1.fullmatch(first) is not None
