"""What a dealer can ask for. Parsing, completion, hints and help all read the list of verbs."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reddog_schemas.base import Card
from reddog_schemas.events.table import Count

Who = int | str
"""A seat's number, or a player's id."""
WhichHand = int | str | None
"""A number at this table, a whole id, or the hand that is showing."""
SEAT_KEYS = tuple("1234567")
_APPROVAL = ("approver",)
_JUSTIFICATION = ("reason", *_APPROVAL)
_CORRECTION = ("from-tray", "as-paid", "owed", *_JUSTIFICATION)
_SLIP = ("drawer", *_APPROVAL)
_SALE = ("tender", *_APPROVAL)
_ALIASES = {"third": "draw", "buyin": "buy-in", "transfer": "pass", "exit": "quit"}
# A word of digits alone is no player here, since it may be a PIN typed at the wrong moment.
_BARE_ANTE = re.compile(r"\s*([1-7]([\s=/]|$)|[^\s=]*[^\s=0-9][^\s=]*[\s=]+[$€£]?[0-9])")
_STAFF_ID = re.compile(r"(^\s*dealer\s|--approver[=\s])(.*?)(?=\s--|$)", re.IGNORECASE)


class Spot(NamedTuple):
    """A player's second bet, "2", or their bet for the "dealer"."""

    who: Who
    spot: str


Bets = tuple[tuple[Who | Spot, int], ...]
RaisedBets = tuple[tuple[Who | Spot, int | None], ...]
"""An amount of None raises by the ante, and 0 takes the raise back."""


@dataclass(frozen=True)
class Antes:
    bets: Bets


@dataclass(frozen=True)
class Deal:
    cards: tuple[Card, ...] = ()
    cut: str = ""


@dataclass(frozen=True)
class Cut:
    """A cut typed as `c`, which a dealer may have taken to mean a cash-out."""

    text: str


@dataclass(frozen=True)
class Raises:
    bets: RaisedBets


@dataclass(frozen=True)
class Draw:
    card: Card | None = None


@dataclass(frozen=True)
class Sit:
    who: Who
    seat: int | None = None


@dataclass(frozen=True)
class Leave:
    who: tuple[Who, ...]


@dataclass(frozen=True)
class AddPlayer:
    player: str
    name: str = ""


@dataclass(frozen=True)
class BuyIn:
    who: Who
    amount: int
    tender: str = "cash"
    approver: str = ""


@dataclass(frozen=True)
class Guest:
    amount: int
    tender: str = "cash"
    approver: str = ""


@dataclass(frozen=True)
class Tip:
    who: Who
    amount: int


@dataclass(frozen=True)
class Transfer:
    who: Who
    to: Who
    amount: int


@dataclass(frozen=True)
class Carry:
    """Chips brought in from, or carried out to, the house's other games. None is all of them."""

    way: Literal["in", "out"]
    who: Who
    amount: int | None


@dataclass(frozen=True)
class Pay:
    """A debt that is settled through the tray. None is all of it."""

    who: Who
    amount: int | None
    collect: bool


@dataclass(frozen=True)
class Tray:
    action: Literal["open", "close", "count", "fill", "credit", "check"]
    count: Count | None
    approver: str = ""
    drawer: str = ""


@dataclass(frozen=True)
class Limits:
    least: int
    most: int


@dataclass(frozen=True)
class ShowHand:
    hand: WhichHand


@dataclass(frozen=True)
class FindPlayer:
    text: str


@dataclass(frozen=True)
class ChangeDealer:
    staff: str = ""


@dataclass(frozen=True)
class Justification:
    """Why a correction is made, and who approves it. The console asks for whatever is empty."""

    reason: str = ""
    approver: str = ""


@dataclass(frozen=True)
class Difference:
    """What becomes of the chips that a correction is about. The console asks, if it must."""

    from_tray: str | None = None
    as_paid: bool = False
    owed: tuple[Who, ...] = ()


@dataclass(frozen=True)
class Void:
    hand: WhichHand
    justification: Justification
    difference: Difference = Difference()


@dataclass(frozen=True)
class Correct:
    hand: WhichHand
    cards: tuple[Card, ...]
    antes: Bets
    raises: RaisedBets
    justification: Justification
    difference: Difference = Difference()


@dataclass(frozen=True)
class Mispaid:
    hand: WhichHand
    who: Who
    amount: int
    short: bool
    justification: Justification


@dataclass(frozen=True)
class Retype:
    cards: tuple[Card, ...]
    justification: Justification


@dataclass(frozen=True)
class Reverse:
    position: int
    justification: Justification


Play = Antes | Deal | Cut | Raises | Draw | Literal["again", "next"]
Chips = BuyIn | Guest | Tip | Transfer | Carry | Pay
Correction = Void | Correct | Mispaid | Retype | Reverse
Lookup = ShowHand | FindPlayer | Literal["entries", "look", "help"]
AtTheTable = Play | Sit | Leave | AddPlayer | Chips | Tray | Correction | Lookup
Order = AtTheTable | Limits | ChangeDealer | Literal["lock", "quit"]


class Verb(NamedTuple):
    name: str
    short: str
    operands: str
    does: str
    flags: tuple[str, ...] = ()

    @property
    def usage(self) -> str:
        return f"{self.name} {self.operands}".strip()


VERBS = (
    Verb("ante", "a", "WHO AMOUNT...", "or just 3 25; an ante of 0 takes it back"),
    Verb("again", "", "", "or Space: repeat the last antes"),
    Verb("next", "n", "", "show the next hand's commitment before any bet"),
    Verb("deal", "d", "[CARD CARD]", "deal two cards: d, or d 5h 9c", ("cut",)),
    Verb("cut", "c", "TEXT", "deal with a player's cut"),
    Verb("raise", "r", "WHO[=AMOUNT]...", "by the ante: r 2 5; r 2=0 takes it back"),
    Verb("draw", "t", "[CARD]", "third card, and settle: t, or t 7d"),
    Verb("seat", "s", "WHO [SEAT]", "seat or move a player: s ann 3"),
    Verb("unseat", "u", "WHO...", "free a seat"),
    Verb("find", "f", "TEXT", "find a player by name or id"),
    Verb("add", "", "PLAYER [NAME]", "register a new player, and seat them", ("name",)),
    Verb(
        "guest",
        "g",
        "AMOUNT [TENDER]",
        "no name: sell chips, or g 50 chips if they have some",
        _SALE,
    ),
    Verb("buy-in", "b", "WHO AMOUNT [TENDER]", "sell chips at the table", _SALE),
    Verb("tip", "", "WHO AMOUNT", "take a tip"),
    Verb("pass", "", "WHO WHO AMOUNT", "the first player hands chips to the second"),
    Verb("in", "", "WHO AMOUNT", "chips brought from another game"),
    Verb("out", "", "WHO AMOUNT|all", "chips carried off to another game"),
    Verb("pay", "", "WHO [AMOUNT]", "pay from the tray what the house owes"),
    Verb("collect", "", "WHO [AMOUNT]", "take into the tray what a player owes"),
    Verb("retype", "", "CARD CARD", "the true two cards, before the third", _JUSTIFICATION),
    Verb(
        "correct",
        "",
        "[HAND] [CARD...]",
        "a settled hand; also --ante 3=25, --raise 3",
        ("ante", "raise", *_CORRECTION),
    ),
    Verb("void", "", "[HAND]", "only for a hand that cannot be corrected", _CORRECTION),
    Verb("overpaid", "", "WHO AMOUNT [HAND]", "typed right, and paid too much", _JUSTIFICATION),
    Verb("underpaid", "", "WHO AMOUNT [HAND]", "typed right, and paid too little", _JUSTIFICATION),
    Verb("reverse", "", "NUMBER", "undo the entry with this #", _JUSTIFICATION),
    Verb("open", "", "[COUNT]", "open the table: open 5,000", _APPROVAL),
    Verb("fill", "", "COUNT", "chips from the cage: fill 100x10,25x20", _SLIP),
    Verb("credit", "", "COUNT", "chips back to the cage", _SLIP),
    Verb("check", "", "COUNT", "a quick count, as at a change of dealer"),
    Verb("count", "", "COUNT", "count the tray, and stay open", _APPROVAL),
    Verb("limits", "", "MIN MAX", "new limits for the ante"),
    Verb("close", "", "[COUNT]", "close the table on a count of the tray", _APPROVAL),
    Verb("hand", "h", "[HAND]", "look at the last hand, or an earlier one"),
    Verb("entries", "e", "", "the latest entries, each with its #"),
    Verb("look", "l", "", "the whole table in words"),
    Verb("dealer", "", "[ID]", "hand the table to another dealer"),
    Verb("lock", "", "", "take no commands until someone signs in"),
    Verb("help", "?", "", "this list"),
    Verb("quit", "q", "", "leave; an open hand waits"),
)
_BY_WORD = {word: verb for verb in VERBS for word in (verb.name, verb.short) if word}
_BY_WORD |= {alias: _BY_WORD[name] for alias, name in _ALIASES.items()}


def verb_of(line: str) -> Verb | None:
    """The command that a line begins with. A seat's number, or an id and an amount, is an ante."""
    return named_verb(line) or (_BY_WORD["ante"] if _BARE_ANTE.match(line) else None)


def named_verb(line: str) -> Verb | None:
    words = re.sub("[=/]", " ", line).lower().split(maxsplit=1)
    return _BY_WORD.get(words[0]) if words else None


def with_staff_ids_masked(line: str) -> str:
    """Mask each place for a staff id, where a PIN may have been typed. The length is kept."""
    return _STAFF_ID.sub(lambda found: found[1] + re.sub(r"\S", "•", found[2]), line)


def help_page() -> list[str]:
    return [
        "WHO is a seat's number or an id. 3/2 is a second spot, 3/d a dealer's bet.",
        *(f"{verb.short:2}{verb.usage:28}{verb.does}" for verb in VERBS if verb.name != "help"),
    ]
