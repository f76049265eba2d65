"""Measuring a report in headless Chromium, on a machine that has no maths font."""

import json
import os
import re
import shutil
import subprocess
from html import unescape

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = [
    r"\text{<script>document.title='ran'</script>}",
    r"\href{javascript:document.title='ran'}{x}",
    r"\text{&lt;img src=x onerror=alert(1)&gt;}",
    r'\style{x" onclick="alert(1)}{x}',
    r'\color{red" onclick="alert(1)}{x}',
    r'\hspace{1em" onclick="alert(1)}',
]
_FONTS = """<fontconfig><dir>/usr/share/fonts</dir><cachedir>{}</cachedir>
<selectfont><rejectfont><glob>*Math*</glob><glob>*math*</glob></rejectfont></selectfont>
</fontconfig>"""
# The report allows no script, so a page round it takes the measurements.
_PROBE = """<iframe src="report.html" style="width: 390px; height: 600px; border: 0"></iframe>
<pre></pre><script>
onload = async () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const shown = selector => all(selector).filter(part => part.checkVisibility());
  const box = part => part.getBoundingClientRect(), click = selector => all(selector)[0].click();
  await Promise.all([...page.fonts].map(font => font.load()));
  const seen = {};
  SCRIPT
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""


def measure(report, script, folder):
    """What `script` puts in `seen`, with the report open at the width of a phone."""
    (folder / "report.html").write_text(report, "utf-8")
    (folder / "probe.html").write_text(_PROBE.replace("SCRIPT", script), "utf-8")
    (folder / "fonts.conf").write_text(_FONTS.format(folder / "fonts"), "utf-8")
    flags = [
        *("--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"),
        *("--disable-component-update", "--disable-sync", "--allow-file-access-from-files"),
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
        *(f"--user-data-dir={folder / 'profile'}", "--virtual-time-budget=10000"),
    ]
    dom = subprocess.run(
        [CHROMIUM, *flags, "--dump-dom", (folder / "probe.html").as_uri()],
        env={**os.environ, "FONTCONFIG_FILE": str(folder / "fonts.conf")},
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout
    return json.loads(unescape(re.search(r"<pre>(.*?)</pre>", dom, re.S)[1]))
