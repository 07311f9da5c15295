"""Each hand's seed, derived when needed and never stored while the hand is live."""

import hmac
import os

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft, drafts
from reddog_ledger.errors import Refused, Unusable
from reddog_ledger.game import corrections
from reddog_ledger.game.hand import Hand
from reddog_ledger.game.shuffle import commitment_to
from reddog_ledger.rules import streams
from reddog_ledger.store import keys


def commit_to_new_seed(books: Books) -> dict[str, str]:
    """The nonce and the commitment for a `HandOpened`."""
    secret, nonce = keys.ensure_key(keys.key_path(books.db, "dealing")), os.urandom(32)
    return {"nonce": nonce.hex(), "commitment": commitment_to(_seed(secret, nonce))}


def recover_seed(books: Books, hand: Hand) -> bytes | None:
    """None on a physical table, and where the secret that it came from is gone."""
    if hand.seed or not hand.opened.nonce:
        return bytes.fromhex(hand.seed) if hand.seed else None
    secret = keys.read_key(keys.key_path(books.db, "dealing"))
    seed = secret and _seed(secret, bytes.fromhex(hand.opened.nonce))
    return seed if seed and commitment_to(seed) == hand.opened.commitment else None


def dealing_seed(books: Books, hand: Hand) -> bytes | None:
    """As `recover_seed`, but a seeded hand cannot be played on without it."""
    seed = recover_seed(books, hand)
    if seed is None and hand.opened.commitment:
        raise Unusable(
            "dealing_key_lost",
            f"{hand.id} was opened with a dealing key that is not at "
            f"{keys.key_path(books.db, 'dealing')}.",
            f"Put the key back, or: reddog void {hand.id} --reason TEXT",
        )
    return seed


def clear_table(books: Books, table: str, doing: str) -> list[Draft]:
    """Between hands: refuse over a live stake, and void a hand that everyone has left."""
    hand = books.latest_hand(table)
    if hand is None or not hand.is_open:
        return []
    if hand.antes:
        raise Refused(
            "live_stake",
            f"{table} cannot {doing} while {hand.id} has stakes on it.",
            f"Finish the hand, or: reddog void {hand.id} --reason TEXT",
        )
    return drafts(
        streams.hand(hand.id), corrections.void(hand, "No antes", recover_seed(books, hand))
    )


def _seed(secret: bytes, nonce: bytes) -> bytes:
    return hmac.digest(secret, nonce, "sha256")
