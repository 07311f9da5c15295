"""What the game's rules make of each recorded step of a hand. `check` and the replay share it."""

from collections.abc import Callable
from typing import Any

from reddog_ledger.game import corrections, play
from reddog_ledger.game.hand import Hand, bet_of
from reddog_ledger.game.rules import format_cards
from reddog_ledger.game.shuffle import commitment_to
from reddog_schemas.errors import Refused
from reddog_schemas.events import Event
from reddog_schemas.events.hand import HandOpened
from reddog_schemas.money import format_money
from reddog_schemas.settings import Rules


def recomputed(hand: Hand, event: Event, seed: bytes | None) -> Event | str:
    """The event that the decision behind this one gives or, in words, why the rules allow none."""
    try:
        decided = _decided(hand, event, seed)
        if event.type == "HandCorrected" or event.type == "HandVoided":
            # How a correction's chips move is no matter for the game's rules.
            how = {"from_tray": event.from_tray, "as_paid": event.as_paid}
            return decided.model_copy(update=how)
        return decided
    except Refused as refusal:
        return refusal.cause
    except (LookupError, ValueError):
        # Past a difference, the recorded hand may be one that no rule was written for.
        return "The hand cannot be followed this far."


def agrees(event: Event, expected: Event | str) -> bool:
    # The fields include the type, and compare in half the time that the models take.
    return not isinstance(expected, str) and vars(expected) == vars(event)


def check_follows(hand: Hand, event: Event, describe: Callable[[Event], str]) -> None:
    """A live seed is secret, so seeded cards are taken as dealt until the hand reveals it."""
    seed = check_revealed_seed(hand, event)
    if not agrees(event, expected := recomputed(hand, event, seed)):
        raise Refused("hand_differs", difference(hand.id, event, expected, describe))
    if seed and hand.is_open and hand.cards:
        shuffled = play.shuffled(hand, seed)[: len(hand.cards)]
        if tuple(shuffled) != hand.cards:
            cause = f"{hand.id} records {format_cards(hand.cards)} where its seed gives "
            raise Refused("hand_differs", f"{cause}{format_cards(shuffled)}.")


def check_commitment(id: str, rules: Rules, opened: HandOpened) -> None:
    if (seeded := rules.cards == "seeded") != bool(opened.commitment):
        cause = f"{id} has {'no' if seeded else 'a'} commitment on a {rules.cards} table."
        raise Refused("bad_commitment", cause)


def check_revealed_seed(hand: Hand, event: Event) -> bytes | None:
    """The seed that the hand has revealed by this event, which must be the one committed to."""
    revealing = event.type == "Settled" or (event.type == "HandVoided" and event.seed)
    if not (hand.opened.commitment and revealing):
        return bytes.fromhex(hand.seed) if hand.seed else None
    seed = bytes.fromhex(getattr(event, "seed", None) or "")
    if commitment_to(seed) != hand.opened.commitment or not seed:
        cause = f"{hand.id} does not reveal the seed that it was committed to."
        raise Refused("bad_commitment", cause)
    return seed


def difference(
    id: str, event: Event | None, expected: Event | str, describe: Callable[[Event], str]
) -> str:
    recorded = describe(event) if event else "(nothing)"
    given = expected if isinstance(expected, str) else describe(expected)
    if event and recorded == given and not isinstance(expected, str):
        # The sentence leaves out the field that differs, so the fields are given.
        pairs = zip(event, expected, strict=False)
        name, theirs, ours = next((k, a, b) for (k, a), (_, b) in pairs if a != b)
        recorded, given = _field_in_words(name, theirs), _field_in_words(name, ours)
    return f'{id} records "{recorded}" where the rules give "{given}".'


def _decided(hand: Hand, event: Event, seed: bytes | None) -> Event:
    match event.type:
        case "AntePlaced" | "SpotAntePlaced":
            return play.ante(hand, bet_of(event), event.amount)[0]
        case "CardsDealt":
            return play.dealt(hand, event.cards, event.cut, seed)
        case "Raised":
            return play.raise_bet(hand, bet_of(event), event.amount)[0]
        case "RaiseWithdrawn":
            return play.raise_bet(hand, bet_of(event), 0)[0]
        case "CardsRetyped":
            return play.retyped(hand, event.cards, event.reason)
        case "ThirdCardDrawn":
            return play.drawn(hand, event.card, seed)
        case "Settled" if play.is_decided(hand):
            return play.settled(hand, seed)
        case "HandVoided":
            return corrections.void(hand, event.reason, seed)
        case "HandCorrected":
            antes = dict.fromkeys(hand.antes, 0) | {bet_of(seat): seat.ante for seat in event.seats}
            raises = {bet_of(seat): seat.raised for seat in event.seats}
            return corrections.correct(hand, event.reason, event.cards, antes, raises)
    raise Refused("out_of_turn", f"Nothing before it calls for {event.type}.")


def _field_in_words(name: str, value: Any) -> str:
    if name in ("seats", "before"):
        seats = (
            f"{bet_of(seat)}: ante {format_money(seat.ante)}, raise {format_money(seat.raised)}, "
            f"net {format_money(seat.net)}"
            for seat in value
        )
        return "; ".join(seats) or "no seats"
    if name == "cards":
        return f"cards {format_cards(value)}"
    return f"{name}: {'none' if value is None else value or 'empty'}"
