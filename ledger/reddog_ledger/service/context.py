"""What a decision needs from outside the log: the time, seeds, keys, PINs, figures and audits."""

from __future__ import annotations

import hmac
import os
from datetime import date, datetime

from reddog_ledger.audit.audit import Outcome, acceptance, audit
from reddog_ledger.audit.replay import replay_stored
from reddog_ledger.audit.resuming import state_at_close
from reddog_ledger.game.hand import Hand
from reddog_ledger.game.shuffle import commitment_to
from reddog_ledger.projections import periods, totals
from reddog_ledger.projections.appending import Signature, append, prepare_for_a_command
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.checkpoints import public_key, signing_secret
from reddog_ledger.reports import outstanding, players
from reddog_ledger.reports.approvals import details_of
from reddog_ledger.reports.cash_days import cash_days
from reddog_ledger.service.answers import answer_to
from reddog_ledger.state import duties
from reddog_ledger.state.counts import Entry, Period
from reddog_ledger.state.rule import Private
from reddog_ledger.store import keys, side_tables, witnessed
from reddog_ledger.store.database import Database
from reddog_ledger.subjects import approval, rulebook
from reddog_ledger.subjects.catalogue import HANDLERS
from reddog_ledger.subjects.player import filings
from reddog_ledger.values.calendar import ONE_DAY, Month
from reddog_ledger.values.errors import passing_over
from reddog_ledger.values.progress import Progress
from reddog_schemas.answers.checks import Replay
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import CheckFailed, LedgerError, Refused, Unusable, step
from reddog_schemas.events.approval import Effect
from reddog_schemas.events.house import AuditAtClose, FindingAccepted
from reddog_schemas.record import Record


class AuditNeeded(LedgerError):
    """Leaves the write path as a refusal does, so that an audit can run without the lock."""

    def __init__(self, *, full: bool) -> None:
        super().__init__("audit_failed", "The log has not been audited.")
        self.full = full


class Audits:
    """The audit that one command has asked for, once it has run."""

    def __init__(self) -> None:
        self._outcome: Outcome | None = None

    def run(self, db: Database, needed: AuditNeeded, progress: Progress) -> None:

        self._outcome = audit(db, progress=progress, since_close=not needed.full)

    def outcome(self, *, full: bool) -> Outcome:
        if self._outcome is None:
            raise AuditNeeded(full=full)
        return self._outcome


class CommandContext:
    """The `Context` of one command, inside its transaction."""

    def __init__(
        self, books: Books, by: str, audits: Audits, terminal: str | None, accept: tuple[str, ...]
    ) -> None:
        self.now, self.by, self.accept, self.began = books.now, by, accept, books.position + 1
        self._books, self._db, self._audits = books, books.db, audits
        self._terminal = terminal
        self._new_key: bytes | None = None
        self.pin_hash: str | None = None
        """The hash of the command's PIN, which is slow to make and so is made before the lock."""

    @property
    def today(self) -> date:
        return self._books.today

    @property
    def server_time(self) -> datetime | None:
        return self._books.server_time

    def new_seed(self) -> tuple[str, str]:
        secret = keys.read_key(keys.key_path(self._db, "dealing"))
        if secret is None:
            secret = self._new_key = os.urandom(32)
        nonce = os.urandom(32)
        return nonce.hex(), commitment_to(_seed(secret, nonce))

    def store_new_key(self) -> None:
        """A lost dealing key is replaced only now, so that a refusal never makes a key file."""
        path = keys.key_path(self._db, "dealing") if self._new_key else None
        if path and keys.ensure_key(path, self._new_key) != self._new_key:
            cause = f"{path} appeared while the hand was being opened. Nothing was written."
            raise Unusable("bad_key_file", cause, "Try again.")

    def seed_of(self, hand: Hand, *, required: bool = False) -> bytes | None:
        """A live seed is derived each time that it is needed, and is never stored."""
        if hand.seed or not hand.opened.nonce:
            return bytes.fromhex(hand.seed) if hand.seed else None
        secret = keys.read_key(path := keys.key_path(self._db, "dealing"))
        seed = secret and _seed(secret, bytes.fromhex(hand.opened.nonce))
        if seed and commitment_to(seed) == hand.opened.commitment:
            return seed
        if required:
            raise Unusable(
                "dealing_key_lost",
                f"{hand.id} was opened with a dealing key that is not at {path}.",
                "Put the key back.",
                steps=[step("void", hand.id, "--reason", "TEXT", purpose="Or")],
            )
        return None

    def new_signing_key(self) -> str:

        return public_key(self._db, self._books.house.origin)

    def has_pin(self, staff: str) -> bool:
        return bool(side_tables.pin_hash(self._db, staff))

    def store_pin(self, staff: str) -> None:
        if self.pin_hash:
            side_tables.store_pin_hash(self._db, staff, self.pin_hash)

    def store_private(self, kind: Private, id: str, text: str) -> None:
        side_tables.store_name(self._db, kind, id, text)

    def erase_private(self, players: list[str]) -> None:
        side_tables.erase_players(self._db, players)

    def end_outage(self, witness: str) -> None:
        witnessed.end_outage(self._db, witness, int(self.now.timestamp()))

    def excluded_namesake(self, player: str, name: str) -> str | None:
        others = players.others_named(self._books, player, name) if name else []
        return next((id for id in others if self._books.player(id).excluded_on(self.today)), None)

    def last_reportable_day(self, player: str) -> date | None:
        # A clock that was set back can leave cash on a day that has not come.
        every = cash_days(self._books, date.min, date.max - ONE_DAY, player)
        filed = (filing.day for _, filing in filings(self._books, player))
        return max([*(each.day for each in every if each.reportable), *filed], default=None)

    def effect_of(self, command: AnyCommand) -> Effect:
        if not self._books.house.controls:
            add = step("staff add", "ID", "--role", "manager", purpose="To have them")
            raise Refused(
                "controls_off", "This ledger has no staff, and so no approvals.", steps=[add]
            )
        with self._books.all_or_nothing(undo=True):
            records, _ = self.try_out(command)
            return approval.effect_of(self._books, records, self._details(command, records))

    def try_out(self, command: AnyCommand) -> tuple[list[Record], bool]:
        """Append a command's records with no approver, and say whether they need one.

        The caller must undo this.
        """
        books, needs_approver = self._books, False
        signature = Signature(self.by, None, books.house.controls, self._terminal, self.accept)
        start = prepare_for_a_command(books, signature)
        self._check_permitted(command)
        try:
            append(books, rulebook.decide(books, command, self), signature)
        except Refused as refusal:
            if refusal.code != "approval_required":
                raise
            needs_approver = True
        return self._appended_since(start), needs_approver

    def carry_out(
        self, command: AnyCommand, asking: Record, accept: tuple[str, ...]
    ) -> tuple[str, ...]:
        duties.require_second_person(asking.by, self.by)
        theirs = CommandContext(self._books, asking.by, self._audits, asking.terminal, accept)
        theirs.began, start = asking.position, self._books.position
        theirs._check_permitted(command)
        signature = Signature(asking.by, self.by, True, asking.terminal, accept)
        append(self._books, rulebook.decide(self._books, command, theirs), signature)
        return self._details(command, self._appended_since(start))

    def _appended_since(self, position: int) -> list[Record]:
        return [*map(self._books.record, range(position + 1, self._books.position + 1))]

    def _details(self, command: AnyCommand, records: list[Record]) -> tuple[str, ...]:
        answer = answer_to(command, self._books, records[-1], sign=False)
        return details_of(self._books, records, answer)

    def _check_permitted(self, command: AnyCommand) -> None:
        if self._books.house.controls and (
            duty := HANDLERS[type(command)].duty_of(command, self.by)
        ):
            with passing_over("approval_required"):
                duties.require_authorised(self._books.staff(self.by), None, duty)

    def replay(self, hand: str) -> Replay:

        return replay_stored(self._books, hand)

    def periods(self, table: str, day: date | None) -> list[Period]:
        if day is None:
            return periods.latest(self._db, table, 2)
        return [each for each in periods.of_days(self._db, day, day)[::-1] if each.table == table]

    def entries(self, period: Period) -> list[Entry]:
        return totals.counted(self._db, [period])[0].entries

    def period_with_variance(self, table: str) -> int:
        return totals.period_with_variance(self._books, self._db, table).id

    def oldest_open_day(self, asked: date | None, closed_through: date) -> date:
        return outstanding.oldest_open_day(self._books, asked, closed_through)

    def uncounted(self, day: date) -> list[str]:
        periods = outstanding.uncounted_periods(self._books, day)
        return [f"{each.table} (period #{each.opened}) lacks its {each.lacks}" for each in periods]

    def day_totals(self, day: date) -> dict[str, int | None]:
        return totals.day_totals(self._db, day)

    def audit_for_close(self, day: date, *, full: bool) -> AuditAtClose:

        return state_at_close(self._db, day, *self._passed_audit("day", full=full))

    def audited_month_totals(self, month: Month) -> dict[str, int]:
        """The whole log is audited, as these figures rest on rows that no day's close checks."""
        self._passed_audit("month", full=True)
        return totals.month_totals(self._db, month)

    def _passed_audit(self, closing: str, *, full: bool) -> Outcome:

        signing_secret(self._books)
        outcome = self._audits.outcome(full=full)
        if outcome.audit.findings:
            first = outcome.audit.findings[0]
            where = f" at #{first.position}" if first.position else ""
            cause = f"The {closing} stays open, as the audit found a fault{where}: {first.message}"
            raise CheckFailed("audit_failed", cause, steps=[step("audit")])
        return outcome

    def acceptance(self, position: int, reason: str) -> FindingAccepted:

        findings = self._audits.outcome(full=True).audit.findings
        return acceptance(self._db, findings, position, reason)


def _seed(secret: bytes, nonce: bytes) -> bytes:
    return hmac.digest(secret, nonce, "sha256")
