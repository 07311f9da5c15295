"""What a command would do, worked out by the same rules and never written."""

from collections import Counter
from itertools import chain

from reddog_ledger.books.appending import Signature
from reddog_ledger.books.trying import only_lacks_an_approver, tried
from reddog_ledger.context import Audits, Surroundings
from reddog_ledger.errors import BadInput, Refused
from reddog_ledger.rules import book, cash, clock, requests, streams, tray
from reddog_ledger.rules.meaning import describe, postings
from reddog_ledger.rules.postings import gains
from reddog_ledger.sign_in import Session
from reddog_schemas.answers.cage import Rehearsal
from reddog_schemas.commands import Command
from reddog_schemas.commands.approval import ApprovalCommand
from reddog_schemas.commands.hand import Deal, Draw
from reddog_schemas.commands.house import CloseDay, CloseMonth, HouseCommand


def rehearse(session: Session, given: Command) -> Rehearsal:
    # A deal or a draw would show cards that are still secret, and the others write or audit.
    if isinstance(given, Deal | Draw | HouseCommand | CloseDay | CloseMonth | ApprovalCommand):
        raise BadInput("unknown_command", f"'{given.type}' cannot be rehearsed.", "Run it.")
    command, duty, _ = requests.read(given, session.by)
    session.check_pins(None)
    with session.books.reading() as books:
        try:
            signature, needs_approver = session.authorise(duty, None, None)[0], False
        except Refused as refusal:
            if not only_lacks_an_approver(refusal):
                raise
            signature, needs_approver = Signature(session.by, None, True, session.terminal), True
        summary, moves = [], Counter[str]()
        large = needs_identity = period_ended = False
        doubt = clock.decide(books, books.now, books.server_time)
        decided = book.decide(books, command, Surroundings(books, session.by, Audits()))
        for record, lacks_approver in tried(books, chain(doubt, decided), signature):
            needs_approver |= lacks_approver
            large |= cash.is_large(books.house, record)
            needs_identity |= cash.needs_identity(books, record)
            period_ended |= tray.changes_an_ended_period(books, record)
            summary += [] if record.stream == streams.CLOCK else [describe(record.event)]
            moved = gains(postings(record)).items()
            moves.update({player: gain for (of, player), gain in moved if of == "bankroll"})
    return Rehearsal(
        summary=tuple(summary),
        moves={player: gain for player, gain in moves.items() if gain},
        needs_approver=needs_approver,
        large=large,
        needs_identity=needs_identity,
        period_ended=period_ended,
    )
