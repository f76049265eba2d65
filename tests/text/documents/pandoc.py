import shutil
import subprocess

import pytest

needs_pandoc = pytest.mark.skipif(
    not shutil.which("pandoc")
    or b"typst" not in subprocess.check_output(["pandoc", "--list-input-formats"]),
    reason="needs Pandoc 3",
)
