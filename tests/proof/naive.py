"""The tree and its proofs by the recursive definitions of RFC 6962, to compare with."""

from functools import cache
from hashlib import sha256


def _half(leaves):
    half = 1
    while half * 2 < len(leaves):
        half *= 2
    return half


@cache
def root(leaves):
    if len(leaves) == 1:
        return leaves[0]
    half = _half(leaves)
    return sha256(b"\1" + root(leaves[:half]) + root(leaves[half:])).digest()


def path(index, leaves):
    if len(leaves) == 1:
        return []
    half = _half(leaves)
    if index < half:
        return [*path(index, leaves[:half]), root(leaves[half:])]
    return [*path(index - half, leaves[half:]), root(leaves[:half])]


def consistency(old, leaves, whole=True):
    if old == len(leaves):
        return [] if whole else [root(leaves)]
    half = _half(leaves)
    if old <= half:
        return [*consistency(old, leaves[:half], whole), root(leaves[half:])]
    return [*consistency(old - half, leaves[half:], whole=False), root(leaves[:half])]
