"""Playing a hand, and voiding or correcting it."""

from typing import ClassVar, Literal

from reddog_schemas.answers.hands import HandView
from reddog_schemas.base import Amount, Id, Shape, Text

Bet = Text
"""A player's id or, for a further spot of theirs, `ID/2` or `ID/dealer`."""


class _OfAHand(Shape):
    answer: ClassVar[type[HandView]] = HandView


class OpenHand(_OfAHand):
    type: Literal["hand open"] = "hand open"
    table: Id


class PlaceAntes(_OfAHand):
    type: Literal["ante"] = "ante"
    table: Id
    bets: dict[Bet, Amount]
    """A second ante replaces the first, and 0 takes it back."""


class Deal(_OfAHand):
    type: Literal["deal"] = "deal"
    table: Id
    cards: tuple[Text, ...] = ()
    cut: Text = ""


class RaiseBets(_OfAHand):
    type: Literal["raise"] = "raise"
    table: Id
    bets: dict[Bet, Amount | None]
    """None raises by the ante, and 0 takes a raise back."""


class RetypeCards(_OfAHand):
    type: Literal["retype"] = "retype"
    table: Id
    cards: tuple[Text, ...]
    reason: Text


class Draw(_OfAHand):
    type: Literal["draw"] = "draw"
    table: Id
    card: Text | None = None


class VoidHand(_OfAHand):
    type: Literal["void"] = "void"
    hand: Text
    reason: Text
    from_tray: Id | None = None
    """The table whose tray pays or takes the difference now. None is when no chips move."""


class TruePlay(Shape):
    """The cards and bets that should have been entered. Whatever is left out stands."""

    cards: tuple[Text, ...] = ()
    antes: dict[Bet, Amount] | None = None
    raises: dict[Bet, Amount] | None = None


class CorrectHand(_OfAHand):
    type: Literal["correct"] = "correct"
    hand: Text
    correction: TruePlay
    reason: Text
    from_tray: Id | None = None


HandCommand = OpenHand | PlaceAntes | Deal | RaiseBets | RetypeCards | Draw | VoidHand | CorrectHand
