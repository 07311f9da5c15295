"""Makes floor.png, the README's picture, from a served demo: python docs/draw_floor.py"""

import re
import shutil
import subprocess
import sys
import tempfile
from base64 import b64encode
from itertools import takewhile
from pathlib import Path

from playwright.sync_api import sync_playwright

from reddog_ledger import Ledger
from reddog_schemas.commands.hand import VoidHand

SERVE = [sys.executable, "-m", "reddog_cli", "serve", "--demo", "--port", "0", "--db", "demo.db"]


def play_at_the_free_table(url, token, pin):
    """Leave a raised hand on T4, a request for approval, and a player near the cash line."""
    with Ledger.open(url, token=token, by="cage", pin=pin) as ledger:
        ledger.buy_in("hal", 6_500_00)
        ledger.sign_in("dealer", pin)
        settled, hand = [], None
        while not (len(settled) > 5 and hand.status == "dealt"):
            if hand:
                settled.append(ledger.draw("T4") if hand.status == "dealt" else hand)
            ledger.antes("T4", {"hal": 25_00, "ivy": 10_00})
            hand = ledger.deal("T4")
        ledger.raise_bet("T4", "hal")
        paid = [each for each in settled if each.outcome != "push"]
        ledger.ask_approval(VoidHand(hand=paid[-1].hand, reason="Dealt before bets were down"))


def photograph(page, url, pin, display):
    page.set_viewport_size({"width": 1080, "height": 800})
    page.goto(f"{url}/pit")
    page.get_by_label("Staff id").fill("pit")
    page.get_by_label("PIN").fill(pin)
    page.keyboard.press("Enter")
    page.wait_for_selector(".request")
    pictures = [page.screenshot()]
    page.set_viewport_size({"width": 560, "height": 800})
    page.goto(display)
    pictures.append(page.screenshot())
    images = "".join(f'<img src="data:image/png;base64,{b64encode(p).decode()}">' for p in pictures)
    page.goto("about:blank")
    page.set_viewport_size({"width": 1656, "height": 800})
    page.set_content(
        f'<body style="margin: 0; display: flex; gap: 16px; background: #1c1c1e">{images}'
    )
    page.screenshot(path=Path(__file__).with_name("floor.png"))


with (
    tempfile.TemporaryDirectory() as folder,
    subprocess.Popen(SERVE, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
    sync_playwright() as playwright,
):
    try:
        tour = "".join(takewhile(lambda line: "reddog console" not in line, server.stdout))
        url, token = re.search(r"REDDOG_DB=(\S+) REDDOG_TOKEN=(\S+)", tour).groups()
        pin = re.search(r"PIN is (\d+)", tour)[1]
        play_at_the_free_table(url, token, pin)
        flags = ["--no-sandbox", "--disable-lcd-text"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        photograph(browser.new_page(), url, pin, re.findall(r"http\S+/display/\S+", tour)[-1])
    finally:
        server.terminate()
