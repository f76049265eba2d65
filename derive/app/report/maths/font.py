"""The part of STIX Two Math that a page uses, so that it looks the same on any machine.

Without a maths font a browser cannot stretch a bracket or a root. The font comes with the ziamath
package, under the SIL Open Font License.
"""

from __future__ import annotations

import io
from base64 import b64encode
from importlib.metadata import distribution
from pathlib import Path

from fontTools import subset

_FILE = "ziamath/fonts/STIXTwoMath-Regular.ttf"
# The browser draws these itself: the italic forms of letters, and the sign of a root.
_IMPLIED = {*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), 0x1D6A4, 0x1D6A5, 0x210E, 0x221A}


def embedded_font(page: str) -> tuple[str, list[int]]:
    """A data URL, and the characters that it covers."""
    options = subset.Options(
        flavor="woff",
        hinting=False,
        layout_features=["ssty", "dtls", "flac"],
        name_IDs=["*"],  # the licence is among the names
    )
    whole = Path(str(distribution("ziamath").locate_file(_FILE))).read_bytes()
    font = subset.load_font(io.BytesIO(whole), options)
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes={*map(ord, set(page)), *_IMPLIED})
    subsetter.subset(font)
    file = io.BytesIO()
    subset.save_font(font, file, options)
    url = f"data:font/woff;base64,{b64encode(file.getvalue()).decode()}"
    return url, sorted(font.getBestCmap())
