"""Redraws the gallery from the class files in examples/: python docs/draw_gallery.py"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from derive.geometry.api import read_boundaries
from derive.text.files import replace_file

DOCS = Path(__file__).parent


def main() -> None:
    (DOCS / "gallery").mkdir(exist_ok=True)
    for example in sorted((DOCS.parent / "examples").glob("*.toml")):
        with TemporaryDirectory() as scratch:
            read_boundaries(example).plot(drawn := Path(scratch, "figure.png"))
            image = Image.open(drawn).convert("RGB").reduce(2)
        small = BytesIO()  # half the size, and a palette, keep the repository light
        image.quantize(256, Image.Quantize.MEDIANCUT).save(small, "png", optimize=True)
        replace_file(DOCS / "gallery" / f"{example.stem}.png", small.getvalue())


if __name__ == "__main__":
    main()
