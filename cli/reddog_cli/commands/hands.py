"""The commands that name a hand: open, show, list and replay."""

from typing import Annotated

import typer

from reddog_cli.command import command, group
from reddog_cli.options import Hand, Table, day_of, option
from reddog_cli.show import checks, hands
from reddog_ledger import Ledger
from reddog_ledger.parsing import parse_number
from reddog_schemas.answers.checks import Replay
from reddog_schemas.answers.hands import HandList, HandStory, HandView

app = typer.Typer()
hand_commands = group(app, "hand", "Find a hand, read its story, or open the next.")


@command(hand_commands, "open", hands.hand_view, "hand open T2")
def open_hand(ledger: Ledger, ref: str | None, table: Table) -> HandView:
    """Show a seeded hand's commitment before any bet. Otherwise its first ante opens it."""
    return ledger.open_hand(table, ref=ref)


@command(hand_commands, "show", hands.story, "hand show T1-1")
def show_hand(ledger: Ledger, hand: Hand) -> HandStory:
    """Tell a hand's story: who did what and when, and what it paid."""
    return ledger.hand(hand)


@command(hand_commands, "list", hands.hand_list, "hand list --table T2 --around 9:30pm")
def list_hands(
    ledger: Ledger,
    table: Annotated[str | None, option("--table", "TABLE", "At this table.")] = None,
    player: Annotated[str | None, option("--player", "PLAYER", "With this player.")] = None,
    dealer: Annotated[str | None, option("--dealer", "ID", "Dealt by this person.")] = None,
    day: Annotated[str | None, option("--day", "DAY", "On this gaming day.")] = None,
    around: Annotated[
        str | None, option("--around", "TIME", "Within half an hour of this local time.")
    ] = None,
    outcome: Annotated[
        str | None, option("--outcome", "RESULT", "win, loss, push, trips, void or open.")
    ] = None,
    mended: Annotated[bool, typer.Option("--mended", help="Only voided or corrected.")] = False,
    limit: Annotated[str, option("--limit", "N", "The most hands to list.")] = "200",
) -> HandList:
    """List the latest hands that match, in the order in which they were played."""
    return ledger.hands(
        table=table,
        player=player,
        dealer=dealer,
        # With --around, the day only dates that time, as a paper hand may count on a later day.
        day=day_of(day) if around is None else None,
        around=None if around is None else ledger.parse_time(around, day_of(day)),
        outcome=outcome,
        mended=mended,
        limit=parse_number(limit, "limit"),
    )


@command(app, "replay", checks.replay, "replay T1-1")
def replay(ledger: Ledger, hand: Hand) -> Replay:
    """Play a hand again from its seed, and compare it with the record."""
    return ledger.replay(hand)
