"""What a half-typed line is about to do: its completion, its cards and its seats."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile

from reddog_cli.console import orders
from reddog_cli.console.grammar import card_words, parse
from reddog_cli.console.table_view import TableView
from reddog_cli.console.verbs import SEAT_KEYS, VERBS, verb_of
from reddog_ledger import BadInput, LedgerError
from reddog_ledger.parsing import parse_card
from reddog_schemas.base import Card


def completion(line: str, players: Iterable[str]) -> str:
    """The text that Tab adds: the common prefix of the commands, or players, that match."""
    head, space, word = line.rpartition(" ")
    if not word or word in SEAT_KEYS or not (wants_a_player(line) or not space):
        return ""
    choices = players if head else [verb.name for verb in VERBS]
    endings = {
        choice[len(word) :] for choice in choices if choice[: len(word)].lower() == word.lower()
    }
    agreed = takewhile(lambda letters: len(set(letters)) == 1, zip(*endings, strict=False))
    return "".join(letters[0] for letters in agreed) + " " * (len(endings) == 1)


def wants_a_player(line: str) -> bool:
    """Whether the word being typed names a player, and is not an amount."""
    verb, words = verb_of(line), line.split()
    if verb is None or len(words) < 2 or line.endswith(" ") or "WHO" not in verb.operands:
        return False
    if verb.name == "ante":
        return len(words) % 2 == (words[0][0] in SEAT_KEYS)
    if verb.name == "pass":
        return len(words) < 4
    return len(words) == 2 or verb.name in ("raise", "seat", "unseat")


def known_players(view: TableView) -> set[str]:
    return {*view.balances, *(player for line in view.last_hands for player in line.players)}


def typed_cards(view: TableView, line: str) -> tuple[Card, ...]:
    """The physical cards that Enter would put on the table, as far as they have been typed."""
    verb, cards = verb_of(line), []
    if verb and verb.name in view.actions and view.table.rules.cards == "physical":
        room = {"deal": 2, "draw": 1}.get(verb.name, 0)
        with suppress(BadInput):
            for word in card_words(line.split()[1:])[:room]:
                cards.append(parse_card(word))
    return tuple(cards)


def named_bets(view: TableView, line: str) -> set[str]:
    """The players and spots that the line names, so that a wrong seat shows before Enter."""
    with suppress(LedgerError):
        match parse(line, view.house.currency):
            case orders.Antes(bets) | orders.Raises(bets):
                return {view.key(bettor) for bettor, _ in bets}
            case orders.BuyIn(who) | orders.Tip(who) | orders.Sit(who) | orders.Carry(_, who):
                return {view.player(who)}
            case orders.Transfer(who, to):
                return {view.player(who), view.player(to)}
            case orders.Leave(several):
                return set(map(view.player, several))
    return set()
