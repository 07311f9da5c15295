"""Playing a hand, and voiding or correcting it."""

from collections.abc import Mapping
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, field_validator

from reddog_schemas.answers.hands import HandView
from reddog_schemas.base import Shape, Text
from reddog_schemas.errors import BadInput
from reddog_schemas.request import (
    ANY_COLLECTION,
    AmountOrZero,
    Argument,
    AsPaid,
    Card,
    Cards,
    Command,
    FromTray,
    HandId,
    Option,
    OwedTo,
    Reason,
    TableId,
    text_of,
)
from reddog_schemas.text import id_key, parse_id, split_bet

B = TypeVar("B", bound=Mapping[str, int | None])


def _each_named_once(bets: B) -> B:
    """A bet is named by a player's id or, for a further spot of theirs, `ID/2` or `ID/dealer`."""
    spots = {(id_key(parse_id(player, "player")), spot) for player, spot in map(split_bet, bets)}
    if len(spots) < len(bets):
        raise _bad_bets()
    return bets


def _not_empty(bets: B) -> B:
    if not bets:
        raise _bad_bets()
    return bets


def _bad_bets() -> BadInput:
    return BadInput("bad_bets", "Each player must be named once.", "Check the list.")


Bets = Annotated[dict[str, AmountOrZero], ANY_COLLECTION, AfterValidator(_each_named_once)]
Raises = Annotated[dict[str, AmountOrZero | None], ANY_COLLECTION, AfterValidator(_each_named_once)]


class OpenHand(Command[HandView]):
    """Show a seeded hand's commitment before any bet. Otherwise its first ante opens it."""

    example = "hand open T2"
    type: Literal["hand open"] = "hand open"
    table: TableId


class PlaceAntes(Command[HandView]):
    """Place antes, all or none. A second ante replaces the first, and 0 takes it back."""

    type: Literal["ante"] = "ante"
    table: TableId
    bets: Annotated[Bets, AfterValidator(_not_empty)]


class Deal(Command[HandView]):
    """Deal two cards. Consecutive cards settle at once, and so does a seeded pair."""

    example = "deal T1"
    type: Literal["deal"] = "deal"
    table: TableId
    cards: Annotated[
        Cards, Argument("[CARD CARD]", "The two cards, on a physical table.", read_as="CARDS")
    ] = ()
    cut: Annotated[
        Text,
        text_of("cut", required=False),
        # A player copies the cut from the display, where one run of spaces looks like another.
        AfterValidator(lambda cut: " ".join(cut.split())),
        Option("TEXT", "A player's cut: any text."),
    ] = ""


class RaiseBets(Command[HandView]):
    """Raise for one player or several. None raises by the ante, and 0 takes a raise back."""

    type: Literal["raise"] = "raise"
    table: TableId
    bets: Annotated[Raises, AfterValidator(_not_empty)]


class RetypeCards(Command[HandView]):
    """Type the two physical cards again, before the third is drawn."""

    example = "retype T3 5h 9c --reason 'Miskeyed'"
    type: Literal["retype"] = "retype"
    table: TableId
    cards: Annotated[
        Cards, Argument("CARD CARD", "The two that are on the table.", read_as="CARDS")
    ]
    reason: Reason

    @field_validator("cards")
    @classmethod
    def _are_two(cls, cards: tuple[str, ...]) -> tuple[str, ...]:
        if len(cards) != 2:
            raise BadInput("wrong_cards", "The first two cards are retyped together.", "Give both.")
        return cards


class Draw(Command[HandView]):
    """Draw the third card and settle every seat."""

    example = "draw T1"
    type: Literal["draw"] = "draw"
    table: TableId
    card: Annotated[Card | None, Argument("[CARD]", "The card, on a physical table.")] = None


class VoidHand(Command[HandView]):
    """Void a hand: return its stakes if it is open, or undo it if it is settled."""

    example = "void T1-2 --reason 'Card fell off the table'"
    type: Literal["void"] = "void"
    hand: HandId
    reason: Reason
    from_tray: FromTray = None
    as_paid: AsPaid = False
    owed: OwedTo = ()


class TruePlay(Shape):
    """The cards and bets that should have been entered. Whatever is left out stands."""

    cards: Annotated[Cards, Option("CARDS", "The true physical cards, in order.")] = ()
    antes: Annotated[Bets | None, Option("PLAYER=AMOUNT", "The true ante, or 0 for none.")] = None
    raises: Annotated[Bets | None, Option("PLAYER=AMOUNT", "The true raise, or 0 for none.")] = None


class CorrectHand(Command[HandView]):
    """Settle a hand again with its true physical cards, antes or raises."""

    type: Literal["correct"] = "correct"
    hand: HandId
    correction: TruePlay
    reason: Reason
    from_tray: FromTray = None
    as_paid: AsPaid = False
    owed: OwedTo = ()


HandCommand = OpenHand | PlaceAntes | Deal | RaiseBets | RetypeCards | Draw | VoidHand | CorrectHand
