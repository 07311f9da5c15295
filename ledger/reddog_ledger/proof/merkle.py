"""The Merkle tree of RFC 6962, with its two proofs, and one for a run of leaves.

A proof is the hashes of a list of spans of leaves, and which spans depends only on the sizes. So
the prover and the verifier share one function for each proof, and cannot disagree on its shape.
"""

from collections.abc import Sequence
from hashlib import sha256

Span = tuple[int, int]
"""The leaves from the first index up to, and not including, the second."""


def leaf_hash(line: bytes) -> bytes:
    return sha256(b"\0" + line).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def split(start: int, end: int) -> int:
    """Where a span divides: its left part is the largest power of two that leaves a right."""
    return start + (1 << ((end - start - 1).bit_length() - 1))


def root_of(leaves: Sequence[bytes]) -> bytes:
    level = list(leaves) or [sha256().digest()]
    while len(level) > 1:
        odd_one = level[-1:] if len(level) % 2 else []
        level = [*map(node_hash, level[::2], level[1::2]), *odd_one]
    return level[0]


def inclusion_spans(index: int, size: int) -> list[Span]:
    """The siblings of a leaf, from the leaf upward."""
    start, end, spans = 0, size, []
    while end - start > 1:
        middle = split(start, end)
        if index < middle:
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    return spans[::-1]


def consistency_spans(old_size: int, size: int) -> list[Span]:
    """The largest subtree that ends the old tree, unless it is all of it, and its siblings."""
    start, end, spans = 0, size, []
    while end != old_size:
        middle = split(start, end)
        if old_size <= middle:
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    return [*spans, (start, end)][::-1] if start else spans[::-1]


def run_spans(start: int, end: int, size: int) -> list[Span]:
    """The subtrees that make up the tree on either side of a run of leaves, from left to right."""
    before = (span for span in inclusion_spans(start, size) if span[0] < start)
    after = (span for span in inclusion_spans(end - 1, size) if span[0] >= end)
    return sorted([*before, *after])


def is_run_included(
    leaves: Sequence[bytes], start: int, size: int, root: bytes, proof: Sequence[bytes]
) -> bool:
    end = start + len(leaves)
    if not (0 <= start < end <= size and _are_hashes(*proof)):
        return False
    spans = run_spans(start, end, size)
    outside = dict(zip(spans, proof, strict=False))

    def hash_of(left: int, right: int) -> bytes:
        if (left, right) in outside:
            return outside[left, right]
        if start <= left and right <= end:
            return root_of(leaves[left - start : right - start])
        middle = split(left, right)
        return node_hash(hash_of(left, middle), hash_of(middle, right))

    return len(spans) == len(proof) and hash_of(0, size) == root


def is_included(leaf: bytes, index: int, size: int, root: bytes, proof: Sequence[bytes]) -> bool:
    if not (0 <= index < size and _are_hashes(leaf, root, *proof)):
        return False
    spans = inclusion_spans(index, size)
    if len(spans) != len(proof):
        return False
    for (start, _), sibling in zip(spans, proof, strict=True):
        leaf = node_hash(leaf, sibling) if start > index else node_hash(sibling, leaf)
    return leaf == root


def is_consistent(
    old_size: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]
) -> bool:
    if not (0 < old_size <= size and _are_hashes(old_root, root, *proof)):
        return False
    spans = consistency_spans(old_size, size)
    if len(spans) != len(proof):
        return False
    old = new = old_root
    for (start, end), hashed in zip(spans, proof, strict=True):
        if end == old_size:
            old = new = hashed
        elif start < old_size:
            old, new = node_hash(hashed, old), node_hash(hashed, new)
        else:
            new = node_hash(new, hashed)
    return (old, new) == (old_root, root)


def _are_hashes(*values: bytes) -> bool:
    return all(len(value) == 32 for value in values)
