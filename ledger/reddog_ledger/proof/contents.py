"""The house's signed list of the records in an evidence file.

An inclusion proof cannot show that nothing was taken off the end of a hand. This list can, unless
the house itself left it out. Its second line is never a number, so it is never a checkpoint.
"""

from collections.abc import Iterable

from reddog_ledger.proof.note import to_base64


def contents_text(hand: str, root: bytes, positions: Iterable[int]) -> str:
    listed = " ".join(map(str, sorted(positions)))
    return f"reddog-evidence/1\nhand {hand}\n{to_base64(root)}\n{listed}\n"


def positions_listed(text: str) -> list[str]:
    return text.removesuffix("\n").rpartition("\n")[2].split(" ")
