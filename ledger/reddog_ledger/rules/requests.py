"""Reading a command before anything is locked: its spelling, its duty, and its ref's terms."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, assert_never, cast

from reddog_ledger.errors import BadInput
from reddog_ledger.game.cards import parse_card
from reddog_ledger.game.hand import bet_key, split_bet
from reddog_ledger.money import checked_amount
from reddog_ledger.rules import witness
from reddog_ledger.rules.approval import command_in
from reddog_ledger.rules.calendar import parse_month
from reddog_ledger.rules.claims import check_one_subject
from reddog_ledger.rules.dispute import check_remedies, parse_dispute_id
from reddog_ledger.rules.duties import Duty
from reddog_ledger.rules.house import controls_in, patterns_in, profile_in, thresholds_in
from reddog_ledger.rules.table import check_seats
from reddog_ledger.text import free_text, id_key, one_of, parse_id, reason_text
from reddog_schemas.base import Role, Ruling, Shape, Tender

if TYPE_CHECKING:
    from reddog_schemas.commands import Command
    from reddog_schemas.commands.hand import TruePlay
    from reddog_schemas.commands.table import RuleChanges


class Request(NamedTuple):
    command: Command
    """With its cards, choices and new ids spelled as the log spells them."""
    duty: Duty | None
    """None asks for no PIN."""
    terms: tuple[object, ...]
    """What a ref stands for, with no name or PIN. Their digest is stored, so they never change."""


def as_command(given: object) -> Command:
    # Only a command names its answer, and testing for that imports no other command.
    if not (isinstance(given, Shape) and hasattr(type(given), "answer")):
        hint = "Give one of the shapes in reddog_schemas.commands."
        raise BadInput("unknown_command", "That is not a command.", hint)
    return cast("Command", given)


def read(command: Command, by: str) -> Request:
    """Refuses what cannot be understood, whatever the state of the ledger."""

    def request(duty: Duty | None, *terms: object, **respelled: object) -> Request:
        is_spelled_so = respelled.items() <= vars(command).items()
        return Request(
            command if is_spelled_so else command.model_copy(update=respelled), duty, terms
        )

    match command.type:
        case "hand open":
            return request(Duty.DEAL, "hand open", id_key(command.table))
        case "ante" | "raise":
            bets = bets_by_key(command.bets, amounts=command.type == "ante", required=True)
            return request(Duty.DEAL, command.type, bets, id_key(command.table))
        case "deal":
            cards, cut = tuple(map(parse_card, command.cards)), free_text(command.cut, "cut")
            return request(Duty.DEAL, "deal", cards, cut, id_key(command.table), cards=cards)
        case "retype":
            if len(cards := tuple(map(parse_card, command.cards))) != 2:
                raise BadInput(
                    "wrong_cards", "The first two cards are retyped together.", "Give both."
                )
            reason = reason_text(command.reason)
            return request(Duty.DEAL, "retype", cards, reason, id_key(command.table), cards=cards)
        case "draw":
            card = None if command.card is None else parse_card(command.card)
            typed = [card] if card else []
            return request(Duty.DEAL, "draw", typed, id_key(command.table), card=card)
        case "void":
            reason = reason_text(command.reason)
            return request(
                Duty.CORRECT_HAND, "void", id_key(command.hand), reason, *_tray(command.from_tray)
            )
        case "correct":
            true, said = read_correction(command.correction)
            hand, reason = id_key(command.hand), reason_text(command.reason)
            tray = _tray(command.from_tray)
            return request(Duty.CORRECT_HAND, "correct", hand, said, reason, *tray, correction=true)

        case "buy-in":
            amount, tender = checked_amount(command.amount), _tender(command.tender)
            duty = Duty.CAGE if command.table is None else Duty.TABLE_BUY_IN
            player, at = id_key(command.player), command.table and id_key(command.table)
            return request(
                duty, "buy-in", player, amount, tender, at, *_drawer(command.drawer), tender=tender
            )
        case "cash-out":
            asked = None if command.amount is None else checked_amount(command.amount)
            player, tender = id_key(command.player), _tender(command.tender)
            return request(
                Duty.CAGE,
                "cash-out",
                player,
                asked,
                tender,
                *_drawer(command.drawer),
                tender=tender,
            )
        case "guest":
            amount, tender = checked_amount(command.amount), _tender(command.tender)
            at = id_key(command.table)
            return request(Duty.TABLE_BUY_IN, "guest", at, amount, tender, tender=tender)
        case "transfer":
            between = id_key(command.player), id_key(command.to)
            return request(Duty.LOOSE_CHIPS, "transfer", *between, checked_amount(command.amount))
        case "chips":
            player, amount = id_key(command.player), checked_amount(command.amount)
            return request(Duty.LOOSE_CHIPS, f"chips {command.way}", player, amount)
        case "abandon":
            at, who = id_key(command.table), command.player and id_key(command.player)
            return request(Duty.TABLE_BUY_IN, "abandon", at, checked_amount(command.amount), who)
        case "drawer open" | "drawer close" | "drawer recount":
            id = parse_id(command.drawer, "drawer")
            held = [checked_amount(each, zero=True) for each in (command.cash, command.chips)]
            if command.type != "drawer recount":
                return request(Duty.RUN_DRAWER, command.type, id_key(id), held, drawer=id)
            again = command.replaces, reason_text(command.reason)
            return request(Duty.CORRECT_ENTRY, command.type, id_key(id), held, *again)
        case "tip":
            amount = checked_amount(command.amount)
            return request(Duty.DEAL, "tip", id_key(command.table), id_key(command.player), amount)
        case "adjust":
            signed = checked_amount(command.amount) * (-1 if command.charge else 1)
            reason = reason_text(command.reason)
            tray = _tray(command.from_tray)
            return request(Duty.ADJUST, "adjust", id_key(command.player), signed, reason, *tray)
        case "reverse":
            reason = reason_text(command.reason)
            return request(Duty.CORRECT_ENTRY, "reverse", command.position, reason)

        case "table open":
            id = parse_id(command.table, "table")
            settings = command.tray, command.day, _given(command.rules)
            return request(Duty.RUN_TABLE, "table open", id_key(id), *settings, table=id)
        case "table rules":
            rules = _given(command.rules)
            return request(Duty.CHANGE_RULES, "table rules", id_key(command.table), rules)
        case "table close":
            return request(Duty.RUN_TABLE, "table close", id_key(command.table), command.tray)
        case "seats":
            check_seats(command.seats)
            seats = [seated and id_key(seated) for seated in command.seats]
            return request(Duty.DEAL, "seats", id_key(command.table), seats)
        case "table count":
            table = id_key(command.table)
            return request(Duty.RUN_TABLE, "table count", table, command.tray, command.day)
        case "table recount":
            recount = command.tray, command.replaces, reason_text(command.reason)
            table, moved = id_key(command.table), [command.day] if command.day else []
            return request(Duty.CORRECT_ENTRY, "table recount", table, *recount, *moved)
        case "table slip":
            duty = Duty.COUNT_DROP if command.kind == "drop" else Duty.MOVE_CHIPS
            slip = id_key(command.table), command.count, command.day, command.period
            return request(duty, f"table {command.kind}", *slip, *_drawer(command.drawer))

        case "player add":
            id, name = parse_id(command.player, "player"), _name(command.name)
            return request(Duty.ADD_PLAYER, "player add", id_key(id), player=id, name=name)
        case "player exclude":
            player, reason = id_key(command.player), reason_text(command.reason)
            return request(Duty.EXCLUDE, "player exclude", player, reason, command.until)
        case "player reinstate":
            player, reason = id_key(command.player), reason_text(command.reason)
            return request(Duty.MANAGE, "player reinstate", player, reason)
        case "player rename":
            name = free_text(command.name, "name", required=True).strip()
            return request(Duty.REGISTER, "player rename", id_key(command.player), name=name)
        case "player identify":
            seen = free_text(command.document, "document", required=True).strip()
            return request(Duty.REGISTER, "player identify", id_key(command.player), document=seen)
        case "player merge":
            both = id_key(command.player), id_key(command.into)
            return request(Duty.MERGE, "player merge", *both, reason_text(command.reason))
        case "player forget":
            return request(Duty.MANAGE, "player forget", id_key(command.player))

        case "cash filed":
            number = free_text(command.number, "number", required=True).strip()
            filing = id_key(command.player), command.day, number
            return request(Duty.RECORD_FILING, "cash filed", *filing, number=number)

        case "staff add":
            id, role = parse_id(command.staff, "staff"), one_of(command.role, Role, "role")
            respelled = {"staff": id, "role": role, "name": _name(command.name)}
            return request(Duty.MANAGE, "staff add", id_key(id), role, **respelled)
        case "staff change":
            role = None if command.role is None else one_of(command.role, Role, "role")
            staff = id_key(command.staff)
            return request(Duty.MANAGE, "staff change", staff, role, command.active, role=role)
        case "staff pin":
            staff = id_key(command.staff)
            return request(Duty.OWN_PIN if staff == id_key(by) else Duty.MANAGE, "staff pin", staff)
        case "staff recover":
            return request(None, "staff recover", id_key(command.staff))

        case "terminal add":
            tied = command.table and id_key(command.table), command.display
            return request(Duty.MANAGE, "terminal add", id_key(command.terminal), *tied)
        case "terminal revoke":
            return request(Duty.REVOKE_TERMINAL, "terminal revoke", id_key(command.terminal))
        case "approval ask":
            return request(
                Duty.ASK_APPROVAL, "approval ask", read(command_in(command.command), by).terms
            )
        case "approval grant":
            return request(Duty.APPROVE, "approval grant", command.approval)
        case "approval decline":
            return request(Duty.ASK_APPROVAL, "approval decline", command.approval)

        case "dispute open":
            amount = checked_amount(command.amount, zero=True)
            claim = free_text(command.claim, "claim", required=True)
            check_one_subject(command)
            otherwise = command.entry, command.table and id_key(command.table), command.around
            about = otherwise if command.hand is None else id_key(command.hand)
            player = id_key(command.player)
            return request(Duty.DISPUTE, "dispute open", about, player, amount, claim)
        case "dispute reopen":
            id, reason = parse_dispute_id(command.dispute), reason_text(command.reason)
            return request(Duty.DISPUTE, "dispute reopen", id, reason)
        case "dispute note":
            id = parse_dispute_id(command.dispute)
            note = free_text(command.note, "note", required=True)
            return request(Duty.DISPUTE, "dispute note", id, note)
        case "dispute notice":
            id = parse_dispute_id(command.dispute)
            return request(Duty.DISPUTE, "dispute notice", id, command.at)
        case "dispute resolve":
            id, ruling = parse_dispute_id(command.dispute), one_of(command.ruling, Ruling, "ruling")
            reason = reason_text(command.reason)
            paid = None if command.pay is None else checked_amount(command.pay)
            true_play, asks = (
                read_correction(command.correction) if command.correction else (None, None)
            )
            made = bool(paid) + bool(true_play) + bool(command.void)
            check_remedies(ruling, made + (command.link is not None))
            terms = "dispute resolve", id, ruling, reason, (paid, asks, command.void, command.link)
            duty = Duty.REMEDY if made else Duty.DISPUTE
            if (tray := _tray(command.from_tray)) and not made:
                cause = "This ruling makes no payment, correction or void for a tray to pay."
                raise BadInput("wrong_remedy", cause, "Leave out --from-tray.")
            return request(duty, *terms, *tray, ruling=ruling, correction=true_play)

        case "house set":
            changes = thresholds_in(command) | controls_in(command) | profile_in(command)
            return request(Duty.MANAGE, "house set", changes | patterns_in(command))
        case "house clock":
            return request(Duty.CONFIRM_CLOCK, "house clock")
        case "key replace":
            return request(Duty.MANAGE, "key replace", reason_text(command.reason))
        case "witness add":
            url, key = witness.parse_url(command.url), witness.parse_key(command.key)
            return request(Duty.MANAGE, "witness add", url, key, url=url, key=key)
        case "witness remove":
            url = witness.parse_url(command.url)
            return request(Duty.MANAGE, "witness remove", url, url=url)
        case "finding accept":
            reason = reason_text(command.reason)
            return request(Duty.ACCEPT_FINDING, "finding accept", command.position, reason)
        case "day close":
            why = None if command.reason is None else reason_text(command.reason)
            full = ["full"] if command.full else []
            run = ["through", command.through] if command.through else []
            return request(Duty.CLOSE_DAY, "day close", command.day, why, *full, *run)
        case "month close":
            return request(Duty.CLOSE_DAY, "month close", str(parse_month(command.month)))
    assert_never(command)


def read_correction(true: TruePlay) -> tuple[TruePlay, tuple[object, ...]]:
    """The correction with its cards spelled as in the log, and its terms."""
    cards = tuple(map(parse_card, true.cards))
    bets = [bets_by_key(each or {}, amounts=True) for each in (true.antes, true.raises)]
    return true.model_copy(update={"cards": cards}), (cards, *bets)


def bets_by_key(
    bets: Mapping[str, int | None], *, amounts: bool, required: bool = False
) -> dict[str, int | None]:
    """A bet may be 0. Unless `amounts` are needed, it may also be None."""
    keyed = {
        _bet_key(player): None
        if amount is None and not amounts
        else checked_amount(amount, zero=True)
        for player, amount in bets.items()
    }
    if len(keyed) < len(bets) or (required and not bets):
        raise BadInput("bad_bets", "Each player must be named once.", "Check the list.")
    return keyed


def _bet_key(typed: str) -> str:
    player, spot = split_bet(typed)
    return bet_key(id_key(player), spot)


def _drawer(typed: str | None) -> list[str]:
    """A term only if it is given, so that a ref of the first release keeps its digest."""
    return [] if typed is None else [id_key(typed)]


def _tray(typed: str | None) -> list[str]:
    return [] if typed is None else ["from tray", id_key(typed)]


def _tender(typed: str) -> Tender:
    tender: Tender = one_of(typed, Tender, "tender")
    return tender


def _name(typed: str) -> str:
    return free_text(typed, "name").strip()


def _given(changes: RuleChanges) -> dict[str, object]:
    return {name: value for name, value in changes.items() if value is not None}
