"""Makes the manual's pictures from a served demo: python docs/draw_pictures.py"""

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


def sign_in(browser, url, staff, pin):
    page = browser.new_page(base_url=url)
    page.goto("/me")
    page.get_by_label("Staff id").fill(staff)
    page.get_by_label("PIN").fill(pin)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page


def shot(page, path=None, width=1080, height=800):
    page.set_viewport_size({"width": width, "height": height})
    if path:
        page.goto(path)
    return page.screenshot()


def save(browser, name, *pictures):
    """Side by side."""
    images = "".join(f'<img src="data:image/png;base64,{b64encode(p).decode()}">' for p in pictures)
    page = browser.new_page()
    style = "margin: 0; display: inline-flex; gap: 16px; background: #1c1c1e"
    page.set_content(f'<body style="{style}">{images}')
    page.locator("body").screenshot(path=Path(__file__).with_name(f"{name}.png"))


def photograph(browser, url, pin, display):
    pit, cage, office = (sign_in(browser, url, each, pin) for each in ("pit", "cage", "audit"))
    save(browser, "floor", shot(pit, "/pit"), shot(pit, display, width=560))

    cage.goto("/cage?player=ivy")
    for form, typed in ("Open", ("W2", "20,000", "50,000")), ("Buy in", ("200",)):
        fields = cage.get_by_role("form", name=form, exact=True).get_by_role("textbox").all()
        for field, text in zip(fields, typed, strict=True):
            field.fill(text)
        with cage.expect_navigation():
            cage.keyboard.press("Enter")
        if form == "Open":
            pit.goto("/pit")
            pit.get_by_role("button", name="Approve").last.click()
            cage.get_by_text("Your drawer, W2").wait_for()
    save(browser, "cage", shot(cage))

    morning = shot(office, "/office", height=900)
    report = office.get_by_role("link", name="The whole report").get_attribute("href")
    save(browser, "office", morning, shot(office, report, width=720, height=900))
    save(browser, "hand", shot(office, "/office/hand?hand=T2-3", height=680))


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
        photograph(browser, url, pin, re.findall(r"http\S+/display/\S+", tour)[-1])
    finally:
        server.terminate()
