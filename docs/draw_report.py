"""Makes report.png, the README's picture, from a demo's real pages: python docs/draw_report.py"""

import subprocess
import tempfile
from pathlib import Path

from reddog_ledger import Ledger
from reddog_ledger.documents.report_files import write_report
from reddog_ledger.service.demo import play_demo

SIDE_BY_SIDE = """<body style="margin: 0; display: flex; gap: 12px; background: #d5d7db">
<style>iframe { flex: 1; height: 100vh; border: 0; background: #fff; }</style>
<iframe src="daily.html" scrolling="no"></iframe>
<iframe src="fairness.html" scrolling="no"></iframe>
"""

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    demo = play_demo(folder / "demo.db", hands=900)
    with Ledger.open(folder / "demo.db") as ledger:
        write_report(ledger.daily_report(demo.day), folder / "daily.html")
        write_report(ledger.fairness_report(), folder / "fairness.html")
    (folder / "both.html").write_text(SIDE_BY_SIDE)
    subprocess.run(
        [
            *("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-lcd-text"),
            *("--disable-background-networking", f"--user-data-dir={folder / 'profile'}"),
            *("--window-size=1560,972", "--force-device-scale-factor=0.75"),
            f"--screenshot={Path(__file__).with_name('report.png')}",
            (folder / "both.html").as_uri(),
        ],
        check=True,
        capture_output=True,
    )
