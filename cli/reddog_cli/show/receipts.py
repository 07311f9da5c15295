"""Receipts, and the lists of the house."""

from collections.abc import Iterable, Iterator

from reddog_cli.show.layout import filled_in, pairs, paragraph, table
from reddog_ledger import format_money as money
from reddog_ledger.display import next_commands, owed_in_words, patterns_in_words, rules_in_words
from reddog_schemas.answers.approvals import Approval, Approvals
from reddog_schemas.answers.receipts import (
    Bankroll,
    Bankrolls,
    ClockInfo,
    DayReceipt,
    HouseInfo,
    MonthReceipt,
    PlayerReceipt,
    Receipt,
    StaffList,
    TableReceipt,
    Tables,
)
from reddog_schemas.answers.terminals import TerminalReceipt, Terminals
from reddog_schemas.answers.witnesses import Witnesses

_DAY_TOTALS = {
    "win": "Win",
    "drop": "Drop",
    "counted_win": "Counted win",
    "over_short": "Over/short",
}


def receipt(done: Receipt) -> Iterator[str]:
    late = f" It is a prior-day item for {done.prior_day}." * bool(done.prior_day)
    if done.type == "Reversed" and not late:
        late = f" It counts on {done.day}."
    yield from paragraph(f"#{done.position} {done.summary}.{late}")
    if isinstance(done, PlayerReceipt):
        yield from _player(done)
    elif isinstance(done, TableReceipt):
        yield from _table(done)
    elif isinstance(done, DayReceipt):
        yield from _day(done)
    elif isinstance(done, MonthReceipt):
        yield from ["A checkpoint was signed."] * bool(done.checkpoint)
        yield f"Next: reddog report month {done.month} -o {done.month}.html"
    elif done.type == "ControlsTurnedOn":
        yield "The manager is added. Every write now needs --by ID and a PIN."
    elif done.type == "WitnessAdded":
        yield "Give its operator the line from: reddog public-key"
        yield "Then: reddog witness send"
    yield from warnings(done.warnings)


def warnings(lines: tuple[str, ...]) -> Iterator[str]:
    for line in lines:
        yield from paragraph(f"Warning: {line}")


def _player(done: PlayerReceipt) -> Iterator[str]:
    if done.type == "PlayerAdded":
        yield f"Next: reddog buy-in {done.player} AMOUNT"
    else:
        in_play = f", and {money(done.in_play)} in play" * bool(done.in_play)
        yield f"{done.player} has {money(done.balance)}{in_play}."
    if done.owed:
        yield debt(done.player, done.owed)


def debt(player: str, owed: int) -> str:
    return f"{owed_in_words(player, owed)}. Next: reddog pay {player}{' --collect' * (owed < 0)}"


def _table(done: TableReceipt) -> Iterator[str]:
    if done.type in ("TableOpened", "RulesChanged"):
        yield next_commands(done.table, done.rules, ["ante"])
        return
    period = f"Period #{done.period} of {done.period_day}, from {done.period_began:%H:%M}"
    if done.win is None:
        yield f"{period}: it runs until the tray is next counted."
        return
    figures = f"{period}: win from the hands {money(done.win)}"
    if done.counted_win is not None and done.over_short is not None:
        figures += f", counted win {money(done.counted_win)}"
        figures += f", over/short {money(done.over_short, signed=True)}"
    elif done.not_counted:
        if done.tray_over_short is not None:
            figures += f", tray over/short {money(done.tray_over_short, signed=True)}"
        figures += f"; not counted: {', '.join(done.not_counted)}"
    yield from paragraph(figures + ".")
    yield from ["A checkpoint was signed."] * bool(done.checkpoint)
    if done.tray_over_short or done.over_short:
        yield f"To see why: reddog variance explain {done.table} --period {done.period}"


def _day(done: DayReceipt) -> Iterator[str]:
    if done.closed[1:]:
        yield f"Closed {len(done.closed):,} days, from {done.closed[0]}. The last of them:"
    figures = {"Hands": str(done.totals["hands"])}
    for name, title in _DAY_TOTALS.items():
        amount = done.totals[name]
        figures[title] = "not counted" if amount is None else money(amount)
    yield from pairs(figures.items())
    yield from (f"Outstanding: {item}" for item in done.outstanding)
    if done.checkpoint:
        audited = "since the last close" if done.audited_since else "of the whole log"
        yield f"The audit {audited} passed, and a checkpoint was signed."
    yield f"Next: reddog report daily {done.day} -o {done.day}.html"


def bankrolls(answer: Bankrolls) -> Iterator[str]:
    if answer.as_of:
        yield f"As of {answer.as_of:%Y-%m-%d %H:%M:%S %Z}"
    if not answer.bankrolls:
        yield "There are no players yet. Next: reddog player add ID"
        return
    yield from bankroll_table(answer.bankrolls)


def bankroll_table(held: Iterable[Bankroll]) -> Iterator[str]:
    rows = []
    for row in held:
        debt = owed_in_words("", row.owed).strip() if row.owed else "owes" * (row.balance < 0)
        remarks = filter(None, [row.name, debt, "excluded" * row.excluded])
        rows.append((row.player, money(row.balance), money(row.in_play), "; ".join(remarks)))
    yield from table(("Player", "Balance", "In play", "Remarks"), rows, prose=3)


def tables(answer: Tables) -> Iterator[str]:
    if not answer.tables:
        yield "There are no tables yet. Next: reddog table open T1"
        return
    rows = [
        (
            row.table,
            "open" if row.open else "closed",
            f"{row.hand} {row.status}" if row.hand else "",
            rules_in_words(row.rules),
        )
        for row in answer.tables
    ]
    yield from table(("Table", "State", "Last hand", "Rules"), rows, prose=3)


def staff(answer: StaffList) -> Iterator[str]:
    if not answer.staff:
        yield "Staff controls are off. To turn them on: reddog staff add ID --role manager"
        return
    rows = []
    for row in answer.staff:
        state = f"locked until {row.locked_until:%H:%M}" if row.locked_until else "active"
        rows.append((row.staff, row.role, state if row.active else "disabled", row.name or ""))
    yield from table(("Staff", "Role", "State", "Name"), rows, prose=3)


def house(info: HouseInfo) -> Iterator[str]:
    limits = (f"{name.replace('_', ' ')} {money(amount)}" for name, amount in info.thresholds)
    facts = {
        "House": info.name,
        "Licence": info.licence,
        "Ledger": info.ledger + " (a demo)" * info.demo,
        "Currency": info.currency,
        "Gaming day": f"{info.today}; days start at {info.day_starts:%H:%M} {info.timezone}",
        "Shifts": ", ".join(f"{shift.name} from {shift.starts:%H:%M}" for shift in info.shifts),
        "Closed through": str(info.closed_through or "no day yet"),
        "Records": f"{info.records:,}",
        "Staff controls": "on" if info.controls else "off: who acts is unverified",
        "Minimum age": str(info.min_age),
        "Thresholds": ", ".join([*limits, f"large {money(info.large)}"]),
        "Cash patterns": patterns_in_words(info.cash_patterns),
    }
    yield from filled_in(facts)
    yield from warnings((info.clock_doubt,) if info.clock_doubt else ())
    if info.key_files:
        yield "Keep these key files safe, and apart from backups:"
    yield from (f"  {path}" for path in info.key_files)
    for note in info.access:
        yield from paragraph(note)


def clock(answer: ClockInfo) -> Iterator[str]:
    times = {"Clock": answer.now, "Last record": answer.last_record, "Server": answer.server}
    yield from pairs((name, f"{at:%Y-%m-%d %H:%M:%S %Z}") for name, at in times.items() if at)
    yield from paragraph(answer.doubt or "The clock is not in doubt.")
    if answer.doubt:
        yield "Set it right or, if it is right, have a manager run: reddog house clock --confirm"


def new_house(info: HouseInfo) -> Iterator[str]:
    yield from house(info)
    yield "Next: reddog player add ID, and reddog table open T1"


def terminal_added(done: TerminalReceipt) -> Iterator[str]:
    yield from receipt(done)
    if done.path:
        yield from ("Open this path on the server. It is shown only now:", f"  {done.path}")
    elif done.token:
        yield from (
            "Set this on the terminal. It is shown only now:",
            f"  REDDOG_TOKEN={done.token}",
        )


def terminals(answer: Terminals) -> Iterator[str]:
    if not answer.terminals:
        yield "There are no terminals. To add one: reddog terminal add NAME"
        return
    rows = [
        (
            row.name,
            "display" if row.display else "staff",
            row.table or "any",
            "active" if row.active else "revoked",
            f"{row.added:%Y-%m-%d %H:%M}",
        )
        for row in answer.terminals
    ]
    yield from table(("Terminal", "Kind", "Table", "State", "Added"), rows)


def approval(request: Approval) -> Iterator[str]:
    where = f" at {request.terminal}" if request.terminal else ""
    yield f"#{request.approval} {request.by}{where}, {request.asked:%H:%M}: {request.status}"
    if request.hand:
        yield f"  Hand {request.hand}"
    for summary in (*request.summaries, *request.details):
        yield from paragraph(summary, "  ")
    for gain in request.gains:
        yield f"  {money(gain.amount, signed=True):>12}  {gain.book} {gain.holder}"
    yield from warnings(request.warnings)


def approvals(answer: Approvals) -> Iterator[str]:
    for request in answer.approvals:
        yield from approval(request)
    yield "Next: reddog approval grant NUMBER" if answer.approvals else "Nothing is waiting."


def witnesses(listed: Witnesses) -> Iterator[str]:
    if not listed.witnesses:
        yield "The house has no witness. To add one: reddog witness add URL --key KEY"
        return
    rows = [
        [
            each.url,
            each.state,
            f"{each.size:,}" if each.size else "",
            f"{each.cosigned:%Y-%m-%d %H:%M:%S}" if each.cosigned else "",
        ]
        for each in listed.witnesses
    ]
    yield from table(["Witness", "State", "Records", "Cosigned"], rows)
    yield f"The log has {listed.records:,} records."
    for each in listed.witnesses:
        if each.warning:
            yield ""
            yield from paragraph(each.warning)
