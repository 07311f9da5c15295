"""A verifier that follows docs/reference/formats.md, and uses none of the ledger's code."""

import hmac
import json
from base64 import b64decode
from hashlib import sha256
from itertools import count
from unicodedata import normalize

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

RANKS = "23456789TJQKA"


def leaf(line):
    return sha256(b"\0" + line.encode()).digest()


def node(left, right):
    return sha256(b"\1" + left + right).digest()


def half(size):
    return max(2**power for power in range(64) if 2**power < size)


def root_from(hashed, index, size, proof):
    if size == 1:
        assert not proof
        return hashed
    sibling, k = b64decode(proof[-1]), half(size)
    if index < k:
        return node(root_from(hashed, index, k, proof[:-1]), sibling)
    return node(sibling, root_from(hashed, index - k, size - k, proof[:-1]))


def roots_from(old, size, proof, old_root):
    """`old_root` is None off the left edge."""
    if old == size:
        [hashed] = [old_root, *proof] if old_root else map(b64decode, proof)
        return hashed, hashed
    sibling, k = b64decode(proof[-1]), half(size)
    if old <= k:
        a, b = roots_from(old, k, proof[:-1], old_root)
        return a, node(b, sibling)
    a, b = roots_from(old - k, size - k, proof[:-1], None)
    return node(sibling, a), node(sibling, b)


def signed_lines(note, key):
    name, id, public = key.split("+", 2)
    assert sha256(f"{name}\n".encode() + b64decode(public)).hexdigest()[:8] == id
    text, _, block = note.rpartition("\n\n")
    lines = [line.split(" ") for line in block.splitlines()]
    signatures = [b64decode(raw) for dash, by, raw in lines if (dash, by) == ("—", name)]
    [signature] = [each[4:] for each in signatures if each[:4].hex() == id]
    Ed25519PublicKey.from_public_bytes(b64decode(public)[1:]).verify(
        signature, f"{text}\n".encode()
    )
    return text.split("\n")


def shuffle(seed, cut, decks):
    def words():
        for n in count():
            message = b"reddog-shuffle/1\0" + n.to_bytes(4) + normalize("NFC", cut).encode()
            block = hmac.digest(seed, message, "sha256")
            yield from (int.from_bytes(block[i : i + 2]) for i in range(0, 32, 2))

    shoe, stream = [rank + suit for suit in "cdhs" for rank in RANKS] * decks, words()
    for i in range(3):
        left = len(shoe) - i
        j = i + next(w for w in stream if w < 65536 - 65536 % left) % left
        shoe[i], shoe[j] = shoe[j], shoe[i]
    return shoe[:3]


def spread(cards):
    return abs(RANKS.index(cards[0][0]) - RANKS.index(cards[1][0])) - 1


def result(rules, cards):
    assert len(cards) == (2 if spread(cards) == 0 else 3)
    assert max(map(cards.count, cards)) <= rules["decks"]
    if spread(cards) == 0:
        return "push", 0
    first, second, third = (RANKS.index(card[0]) for card in cards)
    if first == second:
        return ("trips", rules["trips_pay"]) if third == first else ("push", 0)
    if min(first, second) < third < max(first, second):
        return "win", rules["pays"][: spread(cards)][-1]
    return "loss", -1


def bet_of(event):
    return event["player"], event.get("spot")


def seats_of(antes, raises, multiple):
    return [
        {"player": player, "ante": ante, "raised": raised, "net": (ante + raised) * multiple}
        | ({"spot": spot} if spot else {})
        for (player, spot), ante in antes.items()
        for raised in [raises.get((player, spot), 0)]
    ]


def check_bets(rules, cards, antes, raises, on_paper):
    assert sum(spot != "dealer" for _, spot in antes) <= 7
    assert not raises or spread(cards) > 0
    assert set(raises) <= set(antes)
    if not on_paper:
        for (_, spot), ante in antes.items():
            assert (0 if spot == "dealer" else rules["min_ante"]) <= ante <= rules["max_ante"]
        assert all(bet % min(rules["chips"]) == 0 for bet in [*antes.values(), *raises.values()])
        for bet, raised in raises.items():
            assert raised == antes[bet] or (rules["raises"] == "up-to" and raised < antes[bet])


def play(rules, events, on_paper):
    """Each bet's net result, or None for a hand in play."""
    seeded, commitment = rules["cards"] == "seeded", events[0].get("commitment")
    seeds = [bytes.fromhex(event["seed"]) for event in events if "seed" in event]
    assert seeded == bool(commitment)
    assert 1 <= rules["decks"] <= 8
    assert all(sha256(seed).hexdigest() == commitment for seed in seeds)
    antes, raises, cards, seats, cut = {}, {}, [], None, ""
    for event in events[1:]:
        match event["type"], len(cards), seats is not None:
            case "AntePlaced" | "SpotAntePlaced", 0, False:
                assert event["replaces"] == antes.get(bet_of(event), 0)
                antes = {p: a for p, a in (antes | {bet_of(event): event["amount"]}).items() if a}
            case "CardsDealt", 0, False if antes and ("cut" in event) == seeded:
                cards, cut = event["cards"], event.get("cut", "")
                assert rules["cuts"] or not cut
            case "Raised", 2, False if bet_of(event) not in raises:
                raises[bet_of(event)] = event["amount"]
            case "RaiseWithdrawn", 2, False if bet_of(event) in raises:
                assert raises.pop(bet_of(event)) == event["amount"]
            case "CardsRetyped", 2, False if not seeded and spread(cards) != 0:
                assert event["before"] == cards != event["cards"]
                cards = event["cards"]
            case "ThirdCardDrawn", 2, False:
                cards = [*cards, event["card"]]
            case "Settled", 2 | 3, False:
                assert (event["cards"], "seed" in event) == (cards, seeded)
            case "HandCorrected", _, True if event["before"] == seats:
                assert event["cards"] == cards or not seeded
                cards, antes = event["cards"], {bet_of(s): s["ante"] for s in event["seats"]}
                raises = {bet_of(s): s["raised"] for s in event["seats"] if s["raised"]}
            case "HandVoided", _, settled if event is events[-1]:
                assert event["before"] == (seats or seats_of(antes, raises, 0))
                assert event["was_settled"] == settled
                assert event["unrevealed"] == (seeded and not seeds)
                seats = []
            case _:
                raise AssertionError(f"{event['type']} is out of turn")
        check_bets(rules, cards, antes, raises, on_paper)
        assert not seeds or cards == shuffle(seeds[0], cut, rules["decks"])[: len(cards)]
        if "outcome" in event:
            outcome, multiple = result(rules, cards)
            seats = seats_of(antes, raises, multiple)
            assert (event["outcome"], event["seats"]) == (outcome, seats)
    assert seats is not None or not cards or (len(cards) == 2 and spread(cards) != 0)
    return None if seats is None else {bet_of(seat): seat["net"] for seat in seats}


def verify(file, key, held=None):
    """Raises unless the evidence holds. It needs `contents`, and skips schemas and disputes."""
    origin, size, root = signed_lines(file["checkpoint"], key)
    records = {}
    for proved in file["records"]:
        record = json.loads(proved["line"])
        index = record["position"] - 1
        assert index < int(size)
        assert root_from(leaf(proved["line"]), index, int(size), proved["proof"]) == b64decode(root)
        records[record["position"]] = record
    listed = " ".join(map(str, sorted(records)))
    contents = ["reddog-evidence/1", f"hand {file['hand']}", root, listed]
    assert signed_lines(file["contents"], key) == contents
    assert records[1]["event"]["origin"] == origin
    if held:
        _, old, old_root = held.split("\n")[:3]
        roots = roots_from(int(old), int(size), file["since"]["proof"], b64decode(old_root))
        assert roots == (b64decode(old_root), b64decode(root))
    hand = [r for _, r in sorted(records.items()) if r["stream"] == f"hand/{file['hand']}"]
    assert [record["version"] for record in hand] == list(range(1, len(hand) + 1))
    table = records[hand[0]["event"]["rules"]]
    assert table["position"] < hand[0]["position"]
    assert table["event"]["table"] == file["hand"].rpartition("-")[0]
    return play(table["event"]["rules"], [record["event"] for record in hand], "paper" in hand[0])
