"""The console's commands by name. Parsing, completion, hints and help all read this one list."""

import re
from typing import NamedTuple

SEAT_KEYS = tuple("1234567")


class Verb(NamedTuple):
    name: str
    short: str
    operands: str
    does: str
    flags: tuple[str, ...] = ()

    @property
    def usage(self) -> str:
        return f"{self.name} {self.operands}".strip()


_APPROVAL = ("approver",)
_JUSTIFICATION = ("reason", *_APPROVAL)
_CORRECTION = ("from-tray", *_JUSTIFICATION)
_SLIP = ("drawer", *_APPROVAL)
_SALE = ("tender", *_APPROVAL)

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
    Verb("guest", "g", "AMOUNT [TENDER]", "seat someone with no name, and sell chips", _SALE),
    Verb("buy-in", "b", "WHO AMOUNT [TENDER]", "sell chips at the table", _SALE),
    Verb("tip", "", "WHO AMOUNT", "take a tip"),
    Verb("pass", "", "WHO WHO AMOUNT", "the first player hands chips to the second"),
    Verb("in", "", "WHO AMOUNT", "chips brought from another game"),
    Verb("out", "", "WHO AMOUNT|all", "chips carried off to another game"),
    Verb("retype", "", "CARD CARD", "the true two cards, before the third", _JUSTIFICATION),
    Verb(
        "correct",
        "",
        "[HAND] [CARD...]",
        "a settled hand; also --ante 3=25, --raise 3",
        ("ante", "raise", *_CORRECTION),
    ),
    Verb("void", "", "[HAND]", "only for a hand that cannot be corrected", _CORRECTION),
    Verb("reverse", "", "NUMBER", "undo the entry with this #", _JUSTIFICATION),
    Verb("open", "", "[COUNT]", "open the table: open 5,000", _APPROVAL),
    Verb("fill", "", "COUNT", "chips from the cage: fill 100x10,25x20", _SLIP),
    Verb("credit", "", "COUNT", "chips back to the cage", _SLIP),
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

_ALIASES = {"third": "draw", "buyin": "buy-in", "transfer": "pass", "exit": "quit"}
_BY_WORD = {word: verb for verb in VERBS for word in (verb.name, verb.short) if word}
_BY_WORD |= dict.fromkeys(SEAT_KEYS, _BY_WORD["ante"])
_BY_WORD |= {alias: _BY_WORD[name] for alias, name in _ALIASES.items()}

_STAFF_ID = re.compile(r"(^\s*dealer\s|--approver[=\s])(.*?)(?=\s--|$)", re.IGNORECASE)


def verb_of(line: str) -> Verb | None:
    """The command that a line begins with. A seat's number begins an ante."""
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
