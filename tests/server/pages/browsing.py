"""Using a page as a person does. REDDOG_TEST_PICTURES names a folder for screenshots."""

import os
import re
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESKTOP, TABLET, PHONE = (1366, 800), (768, 1024), (390, 844)
MARKUP = "<img src=x onerror=alert(1)> {{7*7}}"
WCAG_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}


def enter(page, key, *texts):
    """Go to a field by its letter, or stay in the one that has the focus, and send its form."""
    expect(page.locator("[autofocus]").first).to_be_focused()
    if key:
        page.keyboard.press(f"Alt+{key}")
    for index, text in enumerate(texts):
        if index:
            page.keyboard.press("Tab")
        page.keyboard.type(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def send(page, button, **fields):
    """Unfold the first form that has this button, fill it in and press that."""
    form = page.locator(f'form[aria-label="{button}"]').first
    form.wait_for(state="attached")
    if not form.is_visible():
        form.locator("xpath=../summary").click()
    for name, text in fields.items():
        field = form.locator(f"[name={name}]")
        if text is True:
            field.check()
        elif field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(text)
        else:
            field.fill(text)
    with page.expect_navigation():
        form.get_by_role("button").click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()


def downloaded(page, press):
    with page.expect_download() as download:
        press.click()
    download.value.save_as(name := download.value.suggested_filename)
    return Path(name)


def grant(ledger):
    ledger.grant_approval(ledger.approvals().approvals[0].approval)


def shows(page, selector, *texts):
    in_order = re.compile(".*".join(map(re.escape, texts)), re.DOTALL)
    expect(page.locator(selector).first).to_contain_text(in_order)


def check_usable(page, name, sizes=(PHONE, TABLET, DESKTOP)):
    for width, height in sizes:
        page.set_viewport_size({"width": width, "height": height})
        if folder := os.environ.get("REDDOG_TEST_PICTURES"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    found = Axe().run(page, options=WCAG_AA)
    assert found.violations_count == 0, found.generate_report()
    assert "--" not in page.inner_text("body")
