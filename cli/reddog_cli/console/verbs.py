"""The console's commands by name. Parsing, completion, hints and help all read this one list."""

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


_JUSTIFICATION = ("reason", "approver")

VERBS = (
    Verb("ante", "a", "WHO AMOUNT...", "or just 3 25; an ante of 0 takes it back"),
    Verb("again", "", "", "or Space: repeat the last antes"),
    Verb("deal", "d", "[CARD CARD]", "deal two cards: d, or d 5h 9c", ("cut",)),
    Verb("cut", "c", "TEXT", "deal with a player's cut"),
    Verb("raise", "r", "WHO[=AMOUNT]...", "raise by the ante: r 2 5"),
    Verb("draw", "t", "[CARD]", "third card, and settle: t, or t 7d"),
    Verb("seat", "s", "WHO [SEAT]", "seat or move a player: s ann 3"),
    Verb("unseat", "u", "WHO...", "free a seat"),
    Verb("add", "", "PLAYER [NAME]", "register a new player, and seat them", ("name",)),
    Verb("buy-in", "b", "WHO AMOUNT [TENDER]", "sell chips at the table", ("tender",)),
    Verb("tip", "", "WHO AMOUNT", "take a tip"),
    Verb("void", "", "[HAND]", "void this hand, or an earlier one", _JUSTIFICATION),
    Verb(
        "correct",
        "",
        "[HAND] [CARD...]",
        "also --ante 3=25 and --raise 3",
        ("ante", "raise", *_JUSTIFICATION),
    ),
    Verb("reverse", "", "NUMBER", "undo the buy-in or tip with this #", _JUSTIFICATION),
    Verb("dealer", "", "[ID]", "hand the table to another dealer"),
    Verb("lock", "", "", "take no commands until someone signs in"),
    Verb("look", "l", "", "the whole table in words"),
    Verb("help", "?", "", "this list"),
    Verb("quit", "q", "", "leave; an open hand waits"),
)

_BY_WORD = {word: verb for verb in VERBS for word in (verb.name, verb.short) if word}
_BY_WORD |= dict.fromkeys(SEAT_KEYS, _BY_WORD["ante"])
_BY_WORD |= {"third": _BY_WORD["draw"], "buyin": _BY_WORD["buy-in"], "exit": _BY_WORD["quit"]}


def verb_of(line: str) -> Verb | None:
    """The command that a line begins with. A seat's number begins an ante."""
    words = line.replace("=", " ").lower().split(maxsplit=1)
    return _BY_WORD.get(words[0]) if words else None


def help_page() -> list[str]:
    commands = [verb for verb in VERBS if verb.name not in ("help", "quit")]
    return [
        *(f"{verb.short:2}{verb.usage:28}{verb.does}" for verb in commands),
        "WHO is a seat's number or a player's id. ? shows this, and q quits.",
    ]
