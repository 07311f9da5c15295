"""The auditor's commands: hands, replay, audit, rebuild and checkpoints."""

from collections.abc import Iterator
from typing import Annotated

import typer

from reddog_cli import terminal
from reddog_cli.command import command, group
from reddog_cli.options import Hand, Output, Reason, Table, argument, day_of, option
from reddog_cli.show import checks, hands
from reddog_cli.show.receipts import receipt
from reddog_ledger import Approver, Ledger, write_checkpoint
from reddog_ledger.parsing import parse_number, read_checkpoint
from reddog_schemas.answers.checks import Audit, Replay
from reddog_schemas.answers.hands import HandList, HandStory, HandView
from reddog_schemas.answers.receipts import PublicKey, Rebuilt, Receipt, Signed

app = typer.Typer()
hand_commands = group(app, "hand", "Find a hand, and read its story.")
finding_commands = group(app, "finding", "Accept what the audit found in a record.")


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
    """Play a hand again from its seed, and show recorded beside recomputed."""
    return ledger.replay(hand)


@command(app, "audit", checks.audit, "audit")
def audit(
    ledger: Ledger,
    checkpoints: Annotated[
        list[str] | None, option("--checkpoint", "FILE", "One that was kept outside the house.")
    ] = None,
    since_close: Annotated[
        bool, typer.Option("--since-close", help="Carry on from the last day's close.")
    ] = False,
) -> Audit:
    """Check the chain, every hand, the books and the checkpoints. It only reads."""
    with terminal.progress("Auditing") as progress:
        return ledger.audit(
            map(read_checkpoint, checkpoints or ()), since_close=since_close, progress=progress
        )


@command(finding_commands, "accept", receipt, "finding accept 412 --reason 'Reported as case 17'")
def accept_finding(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    position: Annotated[str, argument("POSITION", "The # that the audit gives.")],
    reason: Reason,
) -> Receipt:
    """Let closes and backups go on despite a fault in one record. Every audit still shows it."""
    number = parse_number(position, "position")
    with terminal.progress("Auditing") as progress:
        return ledger.accept_finding(
            number, reason=reason, approver=approver, ref=ref, progress=progress
        )


def _rebuilt(done: Rebuilt) -> Iterator[str]:
    yield f"Rebuilt from {done.records:,} records."


@command(app, "rebuild", _rebuilt, "rebuild")
def rebuild(ledger: Ledger) -> Rebuilt:
    """Make bankrolls, lists and totals anew from the log alone."""
    with terminal.progress("Rebuilding") as progress:
        return ledger.rebuild(progress=progress)


def _signed(answer: Signed) -> Iterator[str]:
    if answer.file:
        yield f"Wrote {answer.file}, a signed checkpoint of {answer.size:,} records."
        yield "Keep it outside the house."
    else:
        yield from answer.checkpoint.splitlines()


@command(app, "checkpoint", _signed, "checkpoint -o tonight.checkpoint")
def checkpoint(ledger: Ledger, output: Output = None) -> Signed:
    """Sign the log as it stands, so that any later rewriting can be shown."""
    signed = ledger.checkpoint()
    return signed if output is None else write_checkpoint(signed, output)


def _key(answer: PublicKey) -> Iterator[str]:
    yield answer.public_key


@command(app, "public-key", _key, "public-key")
def public_key(ledger: Ledger) -> PublicKey:
    """Print the key that verifies this ledger's checkpoints and evidence."""
    house = ledger.info()
    return PublicKey(public_key=house.public_key, retired_keys=house.retired_keys)
