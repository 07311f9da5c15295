"""Buy-ins and cash-outs from a sheet. The slip number decides what is new."""

from collections.abc import Iterable, Iterator

from reddog_ledger.imports.intake import Intake
from reddog_ledger.imports.sheets.cage import PaperSlip
from reddog_ledger.imports.sheets.cells import number_key
from reddog_ledger.imports.source import Source
from reddog_ledger.projections import periods
from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.meaning import describe
from reddog_ledger.rules.refs import PAPER_REFS, digest_of
from reddog_schemas.errors import Refused
from reddog_schemas.events.cage import BoughtIn, CashedOut
from reddog_schemas.record import Paper, Ref


def enter_slips(intake: Intake, slips: Iterable[PaperSlip]) -> Iterator[Draft]:
    seen: dict[str, PaperSlip] = {}
    for slip in slips:
        ref = Ref(key=f"{PAPER_REFS}slip/{number_key(slip.number)}", digest=digest_of(slip.meaning))
        player = intake.player(slip.row, slip.player)
        table = _table(intake, slip)
        if _is_new(intake, slip, ref, seen.setdefault(ref.key, slip)) and player:
            intake.added += 1
            intake.new_rows[slip.row] = slip
            registered = slip._replace(player=player, table=table)
            _note_doubts(intake, registered)
            yield from _enter(intake, registered, ref)


def _table(intake: Intake, slip: PaperSlip) -> str | None:
    if slip.table and slip.type == "cash-out":
        refusal = Refused("rows_refused", "A cash-out is at the cage.", "Leave its table empty.")
        intake.faults.add(slip.row, "table", refusal)
        return None
    return slip.table and intake.table(slip.row, slip.table)


def _is_new(intake: Intake, slip: PaperSlip, ref: Ref, first: PaperSlip) -> bool:
    if first is not slip:
        same, other = first.meaning == slip.meaning, f"in row {first.row}"
        if same:
            intake.warnings.append(f"Slip {slip.number} is on the sheet twice, and counts once.")
    elif earlier := intake.earlier(ref.key):
        when = f"{intake.calendar.local(earlier.happened):%Y-%m-%d %H:%M}"
        same, other = (
            earlier.ref == ref,
            f"as #{earlier.position} ({describe(earlier.event)}, {when})",
        )
    else:
        return True
    if same:
        intake.skipped += 1
    else:
        cause = f"Slip {slip.number} is there with other content {other}."
        advice = "Give each slip its own number."
        intake.faults.add(slip.row, "slip", Refused("ref_reused", cause, advice))
    return False


def _note_doubts(intake: Intake, slip: PaperSlip) -> None:
    intake.note_if_large(slip.row, slip.type, slip.amount)
    if twin := intake.live.slip(slip):
        when = f"{intake.calendar.local(twin.at):%Y-%m-%d %H:%M}"
        entry = f"#{twin.position} ({describe(twin.event)}, {when})"
        words = f"Slip {slip.number} may count twice, as it matches {entry}, entered live."
        intake.doubts.add("live", slip.row, words)


def _enter(intake: Intake, slip: PaperSlip, ref: Ref) -> Iterator[Draft]:
    day, player, amount = intake.calendar.day_of(slip.at), slip.player, slip.amount
    source = Source(f"Slip {slip.number}", day, Paper(at=slip.at, number=slip.number))
    if slip.type == "cash-out":
        overdraft = list(intake.overdrafts.pay(source, player, amount, "cashed out"))
        paid = CashedOut(player=player, amount=amount, tender=slip.tender)
        yield source.draft(streams.bankroll(player), paid, ref)
        yield from overdraft
        return
    intake.overdrafts.receive(source, player, amount)
    period = periods.at_time(intake.books.db, slip.table, slip.at, day) if slip.table else None
    bought = BoughtIn(
        player=player,
        amount=amount,
        tender=slip.tender,
        table=slip.table,
        period=period.id if period else None,
    )
    yield source.draft(streams.bankroll(player), bought, ref)
    yield from intake.exclusion(source, player)
