"""The pages that leave the house, at the width of a phone."""

from pathlib import Path

from playwright.sync_api import expect

from reddog_ledger import write_report
from tests.support import dollars, play


def opened(chromium, name):
    page = chromium.new_page(viewport={"width": 390, "height": 20_000})
    page.goto(Path(name).resolve().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    return page


def test_the_payout_is_in_view(chromium, ledger):
    ledger.change_rules("T1", max_ante=dollars(500))
    play(ledger, "5h 7c 6d", {"ann": 450, "ann/dealer": 25}, raises=["ann"])
    ledger.write_evidence("T1-1", "e.html")
    expect(opened(chromium, "e.html").get_by_text("+4,500.00", exact=True)).to_be_in_viewport(
        ratio=1
    )


def test_the_totals_and_the_row_labels_stay_in_view(chromium, ledger):
    for table in "T3", "T4", "T5":
        ledger.open_table(table, tray=dollars(25_000))
    write_report(ledger.daily_report(), "day.html")
    tables = opened(chromium, "day.html").locator("section:has(h2:text-is('Tables')) .rows")
    assert tables.evaluate("rows => rows.scrollWidth > rows.clientWidth")
    for left in 0, 10_000:
        tables.evaluate("(rows, left) => rows.scrollTo(left, 0)", left)
        for cell in tables.get_by_text("Theoretical win"), tables.get_by_text("Total"):
            expect(cell).to_be_in_viewport(ratio=0.98)
