"""A dispute's two documents: the letter to the patron, and the regulator's case file."""

from pathlib import Path
from shlex import quote
from typing import Any

from reddog_ledger.audit.signatures import Given
from reddog_ledger.audit.verify import verify
from reddog_ledger.documents.evidence_page import as_json, result_in_words
from reddog_ledger.documents.files import checked_ending
from reddog_ledger.documents.pages import render_page
from reddog_ledger.documents.proving import gather_evidence, sealed
from reddog_ledger.game.hand import Hand
from reddog_ledger.game.rules import format_cards
from reddog_ledger.projections.books import Books
from reddog_ledger.reports import disputes
from reddog_ledger.reports.disputes import dispute_view
from reddog_ledger.state.folded import Dispute
from reddog_ledger.state.words import rules_in_words, who
from reddog_ledger.store import log, side_tables
from reddog_ledger.subjects.catalogue import describe
from reddog_ledger.subjects.dispute import claimant_ids, payments
from reddog_ledger.values.progress import Progress
from reddog_schemas.answers.disputes import Document, DocumentWritten
from reddog_schemas.answers.errors import Caution
from reddog_schemas.errors import caution
from reddog_schemas.reads import DisputeFile, DisputeLetter


def letter(books: Books, read: DisputeLetter, progress: Progress) -> Document:
    """Its only free text is the patron's own claim, and what the house wrote for them to read."""
    dispute, name = read.dispute, read.name
    checked_ending(name, "A page", [".html"])
    with books.reading():
        case = books.dispute(dispute)
        ids = claimant_ids(books, case)
        shared = _shared(books, case)
        hand: Hand | None = shared["hand"]
        entry = books.record(case.claim.entry) if case.claim.entry else None
        text = render_page(
            "dispute_letter.html",
            **shared,
            text=read.text.strip(),
            seats=[seat for seat in (hand.payouts if hand else ()) if seat.player in ids],
            entry=entry if entry and getattr(entry.event, "player", None) in ids else None,
        )
    cautions = []
    if not case.resolution:
        cause = f"{case.id} has no ruling, so the letter says that it is open."
        cautions += [caution("dispute_open", cause)]
    return _document(case, name, text, shared, cautions)


def case_file(books: Books, read: DisputeFile, progress: Progress) -> Document:
    """For a hand the file carries the evidence and is sealed, so that `verify` checks it."""
    dispute, name = read.dispute, read.name
    checked_ending(name, "A page", [".html"])
    with books.reading():
        case = books.dispute(dispute)
    evidence = gather_evidence(books, case.claim.hand, None, case) if case.claim.hand else None
    checked = verify(evidence, Given(is_the_house=True)) if evidence else None
    with books.reading():
        case = books.dispute(dispute)
        shared, entry = _shared(books, case), case.claim.entry
        disputed = disputes.disputed_records(books, case)
        remedies = [paid.remedy for paid in payments(books, case)]
        timeline = {record.position: record for record in (*disputed, *case.records, *remedies)}
        near = disputes.neighbouring_hands(books, case)
        text = render_page(
            "dispute_file.html",
            **shared,
            name=quote(Path(name).name),
            timeline=[timeline[position] for position in sorted(timeline)],
            staff=disputes.staff_on_duty(books, case),
            neighbours=[disputes.neighbour(books, case, id) for id in near],
            entries=disputes.entries_that_day(books, case),
            line=entry and log.as_text(log.body_at(books.db, entry) or b""),
            checked=checked,
            checkpoint=evidence.checkpoint if evidence else side_tables.last_checkpoint(books.db),
            embedded=evidence and as_json(evidence),
        )
    text = sealed(books, evidence, text) if evidence else text
    findings = checked.findings if checked else ()
    cautions = [*shared["view"].cautions, *(caution(f.code, f.message) for f in findings)]
    if evidence and not evidence.contents:
        cause = "Nothing could be signed here, so the file's words cannot be verified."
        cautions += [caution("unsigned", cause)]
    return _document(case, name, text, shared, cautions)


def _shared(books: Books, case: Dispute) -> dict[str, Any]:
    house, hand = books.house, books.hand(case.claim.hand) if case.claim.hand else None
    return {
        "house": house,
        "profile": house.profile,
        "issued": house.calendar.local(books.now),
        "case": case,
        "view": dispute_view(books, case),
        "patron": books.name_of(books.player(case.claim.player).id),
        "moment": disputes.moment_of(books, case),
        "hand": hand,
        "result": result_in_words(hand) if hand else None,
        "payments": [*payments(books, case)],
        "local": house.calendar.local,
        "cards": format_cards,
        "describe": describe,
        "rules_in_words": rules_in_words,
        "who": who,
    }


def _document(
    case: Dispute, name: str, text: str, shared: dict[str, Any], cautions: list[Caution]
) -> Document:
    issued = shared["issued"]
    written = DocumentWritten(dispute=case.id, file=name, issued=issued, cautions=tuple(cautions))
    return Document(text=text, written=written)
