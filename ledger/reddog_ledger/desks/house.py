"""The house itself: its settings, its signing key and its checkpoints."""

import os
from datetime import date
from pathlib import Path

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft, Signature, post
from reddog_ledger.desks.desk import Desk, try_checkpoint
from reddog_ledger.errors import Refused
from reddog_ledger.projections import engine
from reddog_ledger.reports.receipts import entry_fields, receipt
from reddog_ledger.rules import streams
from reddog_ledger.rules.calendar import Calendar
from reddog_ledger.rules.staff import Duty
from reddog_ledger.store import keys
from reddog_ledger.store.database import Database
from reddog_ledger.store.engines import access_notes
from reddog_ledger.text import reason_text, revised
from reddog_schemas.answers.receipts import HouseInfo, Receipt, Signed
from reddog_schemas.events.house import FORMAT, LedgerOpened, SigningKeyReplaced, ThresholdsChanged
from reddog_schemas.record import Record, Ref
from reddog_schemas.settings import Thresholds


class HouseDesk(Desk):
    def info(self) -> HouseInfo:
        """The house's settings, its current day and the head of its log."""
        with self._reading() as books:
            house = books.house
            return HouseInfo(
                ledger=books.db.name,
                origin=house.origin,
                timezone=house.calendar.zone.key,
                day_starts=house.calendar.day_starts,
                currency=house.currency,
                today=books.today,
                closed_through=books.closed_through if books.closed_through > date.min else None,
                records=books.head.position,
                head=books.head.hash.hex(),
                controls=house.controls,
                demo=house.demo,
                thresholds=house.thresholds,
                public_key=house.public_keys[-1],
                retired_keys=house.public_keys[:-1],
                key_files=keys.key_files(books.db),
                access=access_notes(books.db),
            )

    def change_thresholds(
        self,
        *,
        dispute_notice: int | None = None,
        variance: int | None = None,
        cash_listed: int | None = None,
        cash_reportable: int | None = None,
        ref: str | None = None,
    ) -> Receipt:
        """Change the amounts at which the house wants to be told."""
        amounts = dispute_notice, variance, cash_listed, cash_reportable
        changes = dict(zip(Thresholds.model_fields, amounts, strict=True))

        def decide(books: Books) -> list[Draft]:
            changed = revised(books.house.thresholds, **changes)
            if changed == books.house.thresholds:
                raise Refused(
                    "no_change", "The house has those settings.", "Give one that differs."
                )
            return [Draft(streams.HOUSE, ThresholdsChanged(thresholds=changed))]

        return self._write(Duty.MANAGE, ("house set", changes), decide, receipt, ref)

    def checkpoint(self) -> Signed:
        """Sign the log as it stands. Keep the note outside the house."""
        from reddog_ledger.books.checkpoints import checkpoint
        from reddog_ledger.proof.checkpoint import parse_checkpoint

        with self._writing() as books:
            note = checkpoint(books)
        signed = parse_checkpoint(note)
        return Signed(checkpoint=note, size=signed.size, root=signed.root.hex())

    def replace_signing_key(self, *, reason: str, ref: str | None = None) -> Receipt:
        """Log a new signing key, once the old key's file is gone. Old checkpoints still verify."""

        def decide(books: Books) -> list[Draft]:
            path, house = keys.key_path(books.db, "signing"), books.house
            public_key = _public_key(house.origin, path)
            if public_key in house.public_keys:
                cause = f"{path} holds a key that this ledger has used."
                raise Refused("key_in_place", cause, "Move that file away, and try again.")
            return [Draft(streams.HOUSE, SigningKeyReplaced(public_key=public_key, reason=reason))]

        def answer(books: Books, record: Record) -> Receipt:
            return Receipt(**entry_fields(books, record), warnings=try_checkpoint(books, record)[1])

        return self._write(Duty.MANAGE, ("key replace", reason_text(reason)), decide, answer, ref)


def found_house(
    db: Database, calendar: Calendar, currency: str, by: str, *, demo: bool, ref: Ref | None = None
) -> None:
    """Write the first record into a new database, and make its keys."""
    engine.reset(db)
    books, origin = Books(db), f"reddog/{os.urandom(8).hex()}"
    books.refresh()
    keys.ensure_key(keys.key_path(db, "dealing"))
    opened = LedgerOpened(
        format=FORMAT,
        origin=origin,
        timezone=calendar.zone.key,
        day_starts=calendar.day_starts,
        currency=currency,
        public_key=_public_key(origin, keys.key_path(db, "signing")),
        thresholds=Thresholds(),
        demo=demo,
    )
    post(books, [Draft(streams.HOUSE, opened, ref=ref)], Signature(by), calendar.day_of(books.now))


def _public_key(origin: str, path: Path) -> str:
    from reddog_ledger.proof.note import verifier_key

    return str(verifier_key(origin, keys.ensure_key(path)))
