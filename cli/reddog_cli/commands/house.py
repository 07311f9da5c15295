"""Starting a ledger or a demo, and the manager's commands for staff, terminals and the clock."""

from collections.abc import Callable, Iterator
from shlex import quote
from typing import Annotated, Any

from reddog_cli.command import DEFAULT_DB, By, Commands, Db, Ref, derived
from reddog_cli.prompts import new_pin
from reddog_cli.show import receipts, show
from reddog_ledger import Ledger, RuleChanges, Rules, odds, play_demo
from reddog_ledger.parsing import parse_time
from reddog_schemas.answers.checks import Audit, Replay
from reddog_schemas.answers.hands import Odds
from reddog_schemas.answers.receipts import ClockInfo, HouseInfo, Receipt
from reddog_schemas.answers.reports import DailyReport
from reddog_schemas.answers.terminals import TerminalReceipt
from reddog_schemas.answers.variances import Explanation
from reddog_schemas.base import Shape
from reddog_schemas.commands.house import ConfirmClock
from reddog_schemas.commands.people import AddStaff, ChangeStaff, Name, SetPin
from reddog_schemas.commands.terminal import AddTerminal
from reddog_schemas.request import Option, Role, StaffId, TerminalId

commands = Commands()


class DemoSummary(Shape):
    ledger: str
    replay: Replay
    audit: Audit
    variance: Explanation
    report: DailyReport


def _demo_summary(summary: DemoSummary) -> Iterator[str]:
    hand, day = summary.replay.hand, summary.report.day
    yield f"Dealt {summary.audit.hands:,} hands into {summary.ledger}."
    yield from ("", f"$ reddog replay {hand}", *show(summary.replay))
    yield from ("", "$ reddog audit", *show(summary.audit))
    yield from ("", f"$ reddog variance explain {summary.variance.table}", *show(summary.variance))
    yield from ("", f"$ reddog report daily {day}", *show(summary.report))
    yield from ("", "Try next:", f"  export REDDOG_DB={quote(summary.ledger)}")
    yield "  reddog console T1"
    yield f"  reddog hand show {hand}"
    yield f"  reddog evidence {hand} -o evidence.html"
    yield f"  reddog report daily {day} -o report.html"
    yield "  reddog --help"


@commands.add("demo --hands 60 --days 2", show=_demo_summary, doing="Dealing")
def demo(
    progress: Callable[[int, int], None],
    hands: Annotated[int, Option("N", "How many hands in all.")] = 150,
    days: Annotated[int, Option("N", "Over how many days, up to today.")] = 3,
    db: Db = "demo.db",
) -> DemoSummary:
    """Play a few days into a demo ledger, then replay, audit, explain a shortage and report."""
    played = play_demo(db, hands=hands, days=days, progress=progress)
    with Ledger.open(db) as ledger:
        return DemoSummary(
            ledger=ledger.info().ledger,
            replay=ledger.replay(played.hand),
            audit=ledger.audit(),
            variance=ledger.explain_variance(played.short),
            report=ledger.daily_report(played.day),
        )


@commands.add("init --timezone America/Chicago", show=receipts.new_house)
def init(
    timezone: Annotated[
        str | None, Option("ZONE", "The house's time zone. By default, this machine's.")
    ] = None,
    day_starts: Annotated[
        str, Option("TIME", "When a gaming day starts.", read_as="TEXT")
    ] = "06:00",
    currency: Annotated[
        str, Option("CODE", "The currency, which is kept to two decimals.")
    ] = "USD",
    db: Db = DEFAULT_DB,
    by: By = None,
    ref: Ref = None,
) -> HouseInfo:
    """Start a ledger. Its time zone, day and currency are fixed for good."""
    starts = parse_time(day_starts)
    with Ledger.create(
        db, timezone=timezone, day_starts=starts, currency=currency, by=by, ref=ref
    ) as ledger:
        return ledger.info()


@commands.add("odds --decks 6")
def show_odds(rules: RuleChanges) -> Odds:
    """Compute the exact house edge, the chances and the best play, for any rules."""
    return odds(Rules(), **rules)


@commands.add("house clock", ConfirmClock)
def check_clock(
    ledger: Ledger,
    confirm: Annotated[bool, Option("", "As a manager, say that it is right.")] = False,
    **write: Any,
) -> ClockInfo | Receipt:
    """Compare the clock with the log and the server, or confirm one that is in doubt."""
    return ledger.confirm_clock(**write) if confirm else ledger.clock()


@commands.add("staff add m1 --role manager", AddStaff)
def add_staff(ledger: Ledger, staff: StaffId, role: Role, name: Name = "", **write: Any) -> Receipt:
    ledger.require_sign_in()
    return ledger.add_staff(staff, role=role, pin=new_pin(), name=name, **write)


@commands.add("staff pin d1", SetPin)
def set_pin(
    ledger: Ledger,
    staff: StaffId,
    recover: Annotated[bool, Option("", "For a manager, when no manager has a PIN.")] = False,
    **write: Any,
) -> Receipt:
    if recover:
        return ledger.recover_pin(staff, new_pin(), **write)
    ledger.require_sign_in()
    return ledger.set_pin(staff, new_pin(), **write)


@commands.add("staff role d1 --role supervisor", ChangeStaff)
def change_role(ledger: Ledger, staff: StaffId, role: Role, **write: Any) -> Receipt:
    """Give someone another role."""
    return ledger.change_staff(staff, role=role, **write)


commands += [
    derived(
        ChangeStaff,
        "staff disable d1",
        "Stop someone from signing in, at once.",
        active=False,
        role=None,
    ),
    derived(ChangeStaff, "staff enable d1", "Let someone sign in again.", active=True, role=None),
]


@commands.add("terminal add pit-1 --table T1", AddTerminal, show=receipts.terminal_added)
def add_terminal(
    ledger: Ledger,
    name: TerminalId,
    table: Annotated[str | None, Option("TABLE", "Tie it to this table.")] = None,
    display: Annotated[bool, Option("", "It is the players' display, and can only show.")] = False,
    **write: Any,
) -> TerminalReceipt:
    """Let a terminal use the server. Its token is shown this once."""
    return ledger.add_terminal(name, table=table, display=display, **write)
