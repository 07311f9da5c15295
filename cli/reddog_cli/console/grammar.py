"""The line being typed, and the order that it parses into. Nothing here reads the ledger."""

import re
from collections import deque
from collections.abc import Sequence
from functools import partial

from reddog_cli.console import orders
from reddog_cli.console.orders import SEAT_KEYS, Order, Verb, Who, named_verb, verb_of
from reddog_ledger import BadInput
from reddog_ledger.display import quoted
from reddog_ledger.parsing import (
    free_text,
    parse_amount,
    parse_card,
    parse_count,
    parse_hand_id,
    parse_id,
    parse_number,
)
from reddog_schemas.base import MAX_TEXT, Card

LONGEST_LINE = MAX_TEXT + 500
AGAIN = " "
_FLAG = re.compile(r"(?:^|\s)--([a-z]+|from-tray|as-paid)(?:=|(?=\s)|$)")
_AFTER_A_SUIT = re.compile("(?<=[cdhs♣♦♥♠])(?=[0-9tjqka])", re.IGNORECASE)
_REPEATABLE = ("ante", "raise", "owed")
_SPOTS = {"2": "2", "d": "dealer", "dealer": "dealer"}
_REMEMBERED = 100


def parse(line: str, currency: str = "USD") -> Order | None:
    """Return the order, or None for a blank line or a comment. A bad line raises `BadInput`."""
    if line == AGAIN:
        return "again"
    line = free_text(line.replace("\t", " "), "line", limit=LONGEST_LINE).strip()
    if not line or line.startswith("#"):
        return None
    if (verb := verb_of(line)) is None:
        # The line is not quoted back, because it may be a PIN typed at the wrong moment.
        raise BadInput("unknown_command", "That is not a command.", "Type ? for the list.")
    if named_verb(line) and re.match(r"\S*[=/]", line):
        raise _misused(verb)
    rest = "".join(line.split(maxsplit=1)[1:]) if named_verb(line) else line
    if verb.name == "cut" and rest:
        in_full = line.lower().startswith("cut")
        return orders.Deal(cut=_unquoted(rest)) if in_full else orders.Cut(_unquoted(rest))
    operands, flags = _split_flags(verb, rest)
    return _order(verb, re.sub(r"\s*=\s*", "=", operands).split(), flags, currency)


def card_words(words: Sequence[str]) -> list[str]:
    """Split words into cards, which may be run together, as in `5h9c`."""
    return [card for word in words for card in _AFTER_A_SUIT.split(word)]


def _order(verb: Verb, words: list[str], flags: dict[str, str], currency: str) -> Order:
    approver = flags.get("approver", "")
    justification = orders.Justification(flags.get("reason", ""), approver)
    cents = partial(parse_amount, currency=currency)
    if "tender" in flags:
        words = [*words, flags["tender"]]
    match verb.name, words:
        case "ante", [_, *_]:
            return orders.Antes(_antes(verb, words, currency))
        case "deal", _ if len(cards := _cards(words)) in (0, 2):
            return orders.Deal(cards, flags.get("cut", ""))
        case "raise", [_, *_]:
            return orders.Raises(_raises(words, currency))
        case "draw", [] | [_]:
            return orders.Draw(*map(parse_card, words))
        case "seat", [who]:
            return orders.Sit(_who(who))
        case "seat", [who, seat] if seat in SEAT_KEYS:
            return orders.Sit(_who(who), int(seat))
        case "seat", [seat, who] if seat in SEAT_KEYS:
            return orders.Sit(_who(who), int(seat))
        case "unseat", [_, *_]:
            return orders.Leave(tuple(map(_who, words)))
        case "add", [player, *name]:
            named = flags.get("name", _unquoted(" ".join(name)))
            return orders.AddPlayer(parse_id(player, "player"), named)
        case "buy-in", [who, amount, *tender] if len(tender) < 2:
            return orders.BuyIn(_who(who), cents(amount), "".join(tender) or "cash", approver)
        case "guest", [amount, *tender] if len(tender) < 2:
            return orders.Guest(cents(amount), "".join(tender) or "cash", approver)
        case "tip", [who, amount]:
            return orders.Tip(_who(who), cents(amount))
        case "pass", [who, to, amount]:
            return orders.Transfer(_who(who), _who(to), cents(amount))
        case "out", [who, amount] if amount.lower() == "all":
            return orders.Carry("out", _who(who), None)
        case ("in" | "out") as way, [who, amount]:
            return orders.Carry(way, _who(who), cents(amount))
        case "pay" | "collect", [who, *part] if len(part) < 2:
            return orders.Pay(_who(who), cents(part[0]) if part else None, verb.name == "collect")
        case "overpaid" | "underpaid", [who, amount, *which] if len(which) < 2:
            hand, short = _hand(which[0]) if which else None, verb.name == "underpaid"
            return orders.Mispaid(hand, _who(who), cents(amount), short, justification)
        case ("open" | "close") as action, []:
            return orders.Tray(action, None, approver)
        case ("open" | "close" | "count" | "fill" | "credit" | "check") as action, [_, *_]:
            count = parse_count(" ".join(words), currency)
            return orders.Tray(action, count, approver, flags.get("drawer", ""))
        case "limits", [least, most]:
            return orders.Limits(cents(least), cents(most))
        case "hand", [] | [_]:
            return orders.ShowHand(_hand(words[0]) if words else None)
        case "find", [_, *_]:
            return orders.FindPlayer(_unquoted(" ".join(words)))
        case "dealer", [] | [_]:
            return orders.ChangeDealer(*words)
        case "void", [] | [_]:
            hand = _hand(words[0]) if words else None
            return orders.Void(hand, justification, _difference(flags))
        case "correct", _:
            return _correction(verb, words, flags, justification, currency)
        case "retype", _ if len(cards := _cards(words)) == 2:
            return orders.Retype(cards, justification)
        case "reverse", [position]:
            return orders.Reverse(parse_number(position, "number of an entry"), justification)
        case ("again" | "next" | "entries" | "look" | "lock" | "help" | "quit") as word, []:
            return word
    raise _misused(verb)


def _correction(
    verb: Verb,
    words: list[str],
    flags: dict[str, str],
    justification: orders.Justification,
    currency: str,
) -> orders.Correct:
    hand = _hand(words[0]) if words and words[0][-1].isdigit() else None
    cards = _cards(words if hand is None else words[1:])
    antes = _antes(verb, flags.get("ante", "").split(), currency)
    raises = _raises(flags.get("raise", "").split(), currency)
    if not (cards or antes or raises):
        raise _misused(verb)
    return orders.Correct(hand, cards, antes, raises, justification, _difference(flags))


def _difference(flags: dict[str, str]) -> orders.Difference:
    owed = tuple(map(_who, flags["owed"].split() or ["all"])) if "owed" in flags else ()
    return orders.Difference(flags.get("from-tray"), "as-paid" in flags, owed)


def _split_flags(verb: Verb, text: str) -> tuple[str, dict[str, str]]:
    """Split off the flags. A value runs to the next flag, so a reason needs no quotes."""
    operands, *parts = _FLAG.split(text)
    flags: dict[str, str] = {}
    for flag, value in zip(parts[::2], parts[1::2], strict=True):
        if flag not in verb.flags or (flag in flags and flag not in _REPEATABLE):
            cause = f"{quoted('--' + flag)} has no place there."
            raise BadInput("bad_usage", cause, f"Type: {verb.usage}")
        if flag == "as-paid" and value.strip():
            raise BadInput("bad_usage", "'--as-paid' takes no value.", f"Type: {verb.usage}")
        flags[flag] = _unquoted(f"{flags.get(flag, '')} {value}".strip())
    return operands, flags


def _antes(verb: Verb, words: list[str], currency: str) -> orders.Bets:
    parts = [part for word in words for part in word.split("=", 1)]
    if len(parts) % 2:
        raise _misused(verb)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return tuple((_bettor(who), parse_amount(amount, currency)) for who, amount in pairs)


def _raises(words: list[str], currency: str) -> orders.RaisedBets:
    return tuple(
        (_bettor(who), parse_amount(amount, currency) if equals else None)
        for who, equals, amount in (word.partition("=") for word in words)
    )


def _bettor(word: str) -> Who | orders.Spot:
    who, slash, spot = word.partition("/")
    player = _who(who if who[:1].isalnum() or who[:1] == "@" else word)
    if not slash:
        return player
    if spot.lower() not in _SPOTS:
        hint = "Type 3/2 for seat 3's second bet, or 3/d for their bet for the dealer."
        raise BadInput("bad_usage", f"{quoted(word)} is not a spot.", hint)
    return orders.Spot(player, _SPOTS[spot.lower()])


def _who(word: str) -> Who:
    """Read a seat's number or a player's id. `@3` is the player whose id is 3."""
    return int(word) if word in SEAT_KEYS else parse_id(word.removeprefix("@"), "player")


def _cards(words: list[str]) -> tuple[Card, ...]:
    return tuple(map(parse_card, card_words(words)))


def _hand(word: str) -> int | str:
    if word.isdigit():
        return parse_number(word, "number of a hand")
    parse_hand_id(word)
    return word


def _unquoted(text: str) -> str:
    in_quotes = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1] if in_quotes else text


def _misused(verb: Verb) -> BadInput:
    return BadInput("bad_usage", f"Type it as: {verb.usage}", f"({verb.does})")


class LineEditor:
    def __init__(self) -> None:
        self.before = self.after = ""
        """The text on either side of the cursor."""
        self._history: deque[str] = deque(maxlen=_REMEMBERED)
        self._steps_back = 0

    @property
    def text(self) -> str:
        return self.before + self.after

    def set(self, text: str) -> None:
        self.before, self.after, self._steps_back = text, "", 0

    def insert(self, text: str) -> None:
        # One extra character is kept, so that an overlong line is refused instead of cut short.
        self.before += text[: LONGEST_LINE + 1 - len(self.text)]

    def edit(self, key: str) -> None:
        before, after = self.before, self.after
        match key:
            case "backspace":
                self.before = before[:-1]
            case "delete":
                self.after = after[1:]
            case "left":
                self.before, self.after = before[:-1], before[-1:] + after
            case "right":
                self.before, self.after = before + after[:1], after[1:]
            case "home" | "ctrl+a":
                self.before, self.after = "", before + after
            case "end" | "ctrl+e":
                self.before, self.after = before + after, ""
            case "ctrl+w":
                self.before = before[: before.rstrip().rfind(" ") + 1]
            case "ctrl+u":
                self.set("")

    def remember(self, line: str) -> None:
        if not self._history or self._history[-1] != line:
            self._history.append(line)

    def recall(self, step: int) -> None:
        """Go one line back (1) or forward (-1)."""
        steps = max(0, min(self._steps_back + step, len(self._history)))
        self.set(self._history[-steps] if steps else "")
        self._steps_back = steps
