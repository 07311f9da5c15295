"""Drawers, printed receipts and the register of players."""

from collections.abc import Iterator

from reddog_cli import terminal
from reddog_cli.show.hands import timeline
from reddog_cli.show.layout import filled_in, paragraph, table
from reddog_cli.show.receipts import bankroll_table, warnings
from reddog_ledger import format_money as money
from reddog_ledger.display import over_short_in_words, owed_in_words
from reddog_schemas.answers.cage import (
    DrawerReceipt,
    Drawers,
    PlayerDetails,
    Players,
    PrintedReceipt,
)


def drawer(done: DrawerReceipt) -> Iterator[str]:
    yield from paragraph(f"#{done.position} {done.summary}.")
    if done.cash_over_short is not None and done.chips_over_short is not None:
        cash, chips = (
            over_short_in_words(done.cash_over_short),
            over_short_in_words(done.chips_over_short),
        )
        yield f"Cash is {cash}. Chips are {chips}."
    elif done.type == "DrawerOpened":
        yield f"Next: export REDDOG_DRAWER={done.drawer}, or add --drawer {done.drawer} to an entry"
    yield from warnings(done.warnings)


def drawers(answer: Drawers) -> Iterator[str]:
    if not answer.drawers:
        yield "There are no drawers yet. Next: reddog drawer open W1 --cash AMOUNT --chips AMOUNT"
        return
    rows = [
        (
            row.drawer,
            f"open from #{row.opened}" if row.open else f"closed at #{row.closed}",
            money(row.expected_cash),
            over_short_in_words(row.cash_over_short),
            money(row.expected_chips),
            over_short_in_words(row.chips_over_short),
        )
        for row in answer.drawers
    ]
    yield from table(("Drawer", "State", "Cash due", "Counted", "Chips due", "Counted"), rows)


def printed(done: PrintedReceipt) -> Iterator[str]:
    """A printed receipt goes to the player, so the cashier's warnings go to stderr."""
    terminal.warn(warnings(done.warnings))
    yield f"{'BUY-IN' if done.type == 'BoughtIn' else 'CASH-OUT'} RECEIPT No. {done.position}"
    facts = {
        "Date": f"{done.at:%Y-%m-%d %H:%M %Z}",
        "Player": done.player,
        "Amount": f"{money(done.amount)} {done.currency}",
        "Tender": done.tender,
        "Table": done.table,
        "Drawer": done.drawer,
        "By": done.by,
        "Approved by": done.approver,
    }
    yield from filled_in(facts)
    if done.reversed:
        yield "REVERSED: this entry no longer stands."


def players(answer: Players) -> Iterator[str]:
    yield from bankroll_table(answer.players) if answer.players else ["No players match."]


def player(known: PlayerDetails) -> Iterator[str]:
    until = f"through {known.excluded_through}" if known.excluded_through else "until reinstated"
    when = known.identified
    facts = {
        "Player": known.player,
        "Name": known.name,
        "Other ids": ", ".join(known.other_ids),
        "Balance": money(known.balance),
        "In play": money(known.in_play) if known.in_play else None,
        "Owed": owed_in_words(known.player, known.owed) if known.owed else None,
        "Excluded": until if known.excluded else None,
        "Identified": f"{when:%Y-%m-%d %H:%M} by {known.identified_by}" if when else "no",
        "Document": known.document,
        "Born": str(known.born or ""),
    }
    yield from filled_in(facts)
    yield from ("", *timeline(known.events))
