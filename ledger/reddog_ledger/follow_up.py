"""What a few commands do once they have committed, so that no table waits for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reddog_ledger.rules.duties import Duty
from reddog_ledger.sign_in import Session

if TYPE_CHECKING:
    from reddog_schemas.commands import Command


def follow_up(session: Session, command: Command, duty: Duty | None, last: int) -> Sequence[str]:
    """Give any warnings. `last` is the position of the command's last record."""
    match command.type:
        case "player add" | "player rename" if command.name:
            from reddog_ledger.reports.register import namesakes

            with session.books.reading() as books:
                return [*namesakes(books, command.player, command.name)]
        case "day close":
            from reddog_ledger.witnessing.sending import send_after_close

            return send_after_close(session.books)
        case "player forget":
            session.books.db.scrub()
        case "staff pin" if duty is Duty.OWN_PIN:
            session.renew(last)
    return ()
