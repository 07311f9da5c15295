"""The register of players."""

from datetime import date

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft
from reddog_ledger.desks.desk import Desk
from reddog_ledger.errors import Refused
from reddog_ledger.reports.receipts import player_receipt
from reddog_ledger.rules import streams
from reddog_ledger.rules.staff import Duty
from reddog_ledger.store import side_tables
from reddog_ledger.text import free_text, id_key, parse_id, reason_text
from reddog_schemas.answers.receipts import PlayerReceipt
from reddog_schemas.events.people import (
    PlayerAdded,
    PlayerExcluded,
    PlayerForgotten,
    PlayerReinstated,
)


class PlayerDesk(Desk):
    def add_player(self, player: str, *, name: str = "", ref: str | None = None) -> PlayerReceipt:
        """Register a player. The id is in the log for ever; the name stays outside it."""
        id, name = parse_id(player, "player"), free_text(name, "name").strip()

        def decide(books: Books) -> list[Draft]:
            if books.last(streams.player(id)):
                cause = f"{books.player(id).id} is a player already."
                raise Refused("already_exists", cause, "Choose another id.")
            if name:
                side_tables.keep_name(books.db, "player", id, name)
            return [Draft(streams.player(id), PlayerAdded(player=id))]

        return self._write(Duty.ADD_PLAYER, ("player add", id_key(id)), decide, player_receipt, ref)

    def exclude_player(
        self, player: str, *, reason: str, until: date | None = None, ref: str | None = None
    ) -> PlayerReceipt:
        """Bar buy-ins and antes through the gaming day `until`, or until reinstated."""
        reason = reason_text(reason)

        def decide(books: Books) -> list[Draft]:
            barred = books.player(player)
            standing = barred.exclusion.until if barred.exclusion else date.min
            # Cutting an exclusion short is a reinstatement, which takes a manager.
            if until and until < max(books.today, standing or date.max):
                raise Refused(
                    "exclusion_too_short",
                    f"An exclusion through {until} would end before today, or before {barred.id}'s "
                    "present one.",
                    "Give a later day, or have a manager reinstate them.",
                )
            excluded = PlayerExcluded(player=barred.id, reason=reason, until=until)
            return [Draft(streams.player(player), excluded)]

        request = "player exclude", id_key(player), reason, until
        return self._write(Duty.EXCLUDE, request, decide, player_receipt, ref)

    def reinstate_player(
        self, player: str, *, reason: str, ref: str | None = None
    ) -> PlayerReceipt:
        """End an exclusion."""
        reason = reason_text(reason)

        def decide(books: Books) -> list[Draft]:
            barred = books.player(player)
            if not barred.excluded_on(books.today):
                raise Refused("no_change", f"{barred.id} is not excluded.", "They may play now.")
            return [
                Draft(streams.player(player), PlayerReinstated(player=barred.id, reason=reason))
            ]

        request = "player reinstate", id_key(player), reason
        return self._write(Duty.MANAGE, request, decide, player_receipt, ref)

    def forget_player(self, player: str, *, ref: str | None = None) -> PlayerReceipt:
        """Erase the name from the ledger's files. The id, the totals and the chain stay."""

        def decide(books: Books) -> list[Draft]:
            id = books.player(player).id
            side_tables.erase_name(books.db, "player", id)
            return [Draft(streams.player(id), PlayerForgotten(player=id))]

        request = "player forget", id_key(player)
        receipt = self._write(Duty.MANAGE, request, decide, player_receipt, ref)
        self._db.scrub()
        return receipt
