"""The house's signed list of the records in an evidence file or a bundle.

An inclusion proof cannot show that nothing was taken off the end of a hand. This list can, unless
the house itself left it out. Its second line is never a number, so it is never a checkpoint.
"""

from collections.abc import Iterable

from reddog_ledger.proof.note import to_base64
from reddog_schemas.answers.evidence import Bundle


def contents_text(hand: str, root: bytes, positions: Iterable[int]) -> str:
    return _text(f"reddog-evidence/1\nhand {hand}", root, positions)


def bundle_contents(bundle: Bundle, root: bytes, outside: Iterable[int]) -> str:
    days = f"days {bundle.first_day} {bundle.last_day} records {bundle.start} {bundle.end}"
    return _text(f"{bundle.format}\n{days}", root, outside)


def _text(heading: str, root: bytes, positions: Iterable[int]) -> str:
    return f"{heading}\n{to_base64(root)}\n{' '.join(map(str, sorted(positions)))}\n"


def positions_listed(text: str) -> list[str]:
    return text.removesuffix("\n").rpartition("\n")[2].split(" ")
