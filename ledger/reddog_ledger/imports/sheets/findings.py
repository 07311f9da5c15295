"""What one remark says about the status, currency or tender of its row."""

import re
from typing import NamedTuple

from reddog_ledger.imports.sheets import words
from reddog_ledger.imports.sheets.grid import Uncalculated
from reddog_ledger.imports.sheets.shown import is_error
from reddog_ledger.imports.sheets.words import folded
from reddog_ledger.text import printable, quoted

NOTHING = ("", "-", "–", "—", "n/a", "none")
_NEGATED = re.compile(r"\b(not|no|non|never|nicht|pas|не)[ -]$")
_NONE_OF_THEM = re.compile(r"s?( slips| hands)?[ :=-]+(0|none|nil)$")
OF_A_PERSON = re.compile(
    r"name|\b(clerk|cashier|dealer|player|patron|guest|host|supervisor|manager|boss|witness"
    r"|signature|by|initials|staff|id|document)\b"
)
_DELETE = "Delete the row if it does not stand, or else clear that cell."
_NAME_THE_TENDER = "Give the tender in a column headed tender: cash, check, card or wire."


class Finding(NamedTuple):
    cause: str
    advice: str | None = None
    """A finding with advice is a fault. One without is a doubt, and quotes no more than a word."""


def cancelling_word(text: str) -> re.Match[str] | None:
    found = words.CANCELLED.search(said := folded(text))
    if not found or _NEGATED.search(said[: found.start()]):
        return None
    return None if _NONE_OF_THEM.match(said, found.end()) else found


def _opens_with(word: re.Match[str]) -> bool:
    """Whether the word is the whole remark or its first clause, as in `VOID - wrong player`."""
    before, after = word.string[: word.start()], word.string[word.end() :]
    return not re.search(r"\w", before) and not re.match(r" ?(?!by |per |at )[^\W\d]", after)


def cancels_itself(column: str, text: str) -> bool:
    if text.isdigit() or not (word := cancelling_word(text)):
        return False
    if column in ("slip", "hand"):
        return True
    # Cancellara is a surname, so an id or a name must have the word in brackets or be plain.
    plain = word[0] in ("void", "voided", "cancelled", "canceled", "deleted", "duplicate")
    return plain or bool(re.search(rf"[(\[*] ?{re.escape(word[0])} ?[)\]*]", word.string))


def about_status(heading: str, text: str, of_money: bool) -> Finding | None:
    said, is_status = folded(text), bool(words.STATUS_HEADING.search(heading))
    asks_if_void = bool(cancelling_word(heading))
    if (is_status or asks_if_void) and (is_error(text) or isinstance(text, Uncalculated)):
        return Finding("The formula for the row's status has no result.", "Put it right.")
    if asks_if_void and not words.NO.fullmatch(said) and not re.fullmatch("0[.,]0+", said):
        if words.YES.fullmatch(said) or not words.STANDS.fullmatch(said):
            return Finding(f"{quoted(text)} marks the row as cancelled.", _DELETE)
    elif (
        of_money and words.VALID_HEADING.fullmatch(heading.strip("?")) and words.NO.fullmatch(said)
    ):
        return Finding(f"{quoted(text)} marks the row as not valid.", _DELETE)
    elif (word := cancelling_word(text)) and (said == word[0] or not OF_A_PERSON.search(heading)):
        if is_status or _opens_with(word):
            return Finding(f"{quoted(text)} cancels the row.", _DELETE)
        return Finding(f"says '{word[0]}', and the row was read as if it stands.")
    elif not of_money and (word := words.BARRED.search(said)):
        return Finding(f"says '{word[0]}', and the import excludes nobody.")
    elif of_money and is_status and heading != "state" and not _stands(said):
        return Finding("has a status that is not known, and the row was read as if it stands.")
    return None


def _stands(said: str) -> bool:
    found = words.STANDS.search(said) or words.CANCELLED.search(said)
    negated = bool(found and _NEGATED.search(said[: found.start()]))
    return bool(found) and negated == bool(words.CANCELLED.search(said))


def about_currency(heading: str, text: str, currency: str) -> Finding | None:
    other = words.other_currency(text, currency)
    if words.CURRENCY_HEADING.fullmatch(heading.removesuffix(" code").strip(".")):
        # At a cage, Currency can also ask whether a slip was paid in notes.
        is_answer = words.YES.fullmatch(folded(text)) or words.NO.fullmatch(folded(text))
        sure = not (is_answer or words.is_own_currency(text, currency))
    else:
        sure = bool(other and folded(other) == folded(text) and not OF_A_PERSON.search(heading))
    if sure:
        cause = f"The currency is {quoted(text)}, and this ledger is kept in {currency}."
        return Finding(cause, f"Write what the chips were worth in {currency}, and clear it.")
    if other and not OF_A_PERSON.search(heading):
        return Finding(f"says '{printable(other)}', and the amounts were read as {currency}.")
    return None


def about_tender(heading: str, text: str, stated: str) -> Finding | None:
    """Only a row that would count as cash is looked at, as that is what the cash report sums."""
    if stated not in NOTHING and not words.TENDERS["cash"].fullmatch(stated):
        return None
    said, unstated = words.NOT_A_TENDER.sub("", folded(text)), stated in NOTHING
    for tender, pattern in words.TENDERS.items():
        if tender == "cash":
            continue
        if pattern.match(heading) and _is_ticked(tender, heading, said):
            if unstated:
                return Finding("The row would count as cash.", _NAME_THE_TENDER)
            return Finding("is filled in, and the row was read as cash.")
        if (word := pattern.search(said)) and (
            heading == "paid by" or not OF_A_PERSON.search(heading)
        ):
            if unstated and word[0] == said:
                return Finding(f"{quoted(text)} would count as cash.", _NAME_THE_TENDER)
            return Finding(f"says '{word[0]}', and the row was read as cash.")
    return None


def _is_ticked(tender: str, heading: str, said: str) -> bool:
    """Whether a cell that is headed with a tender's name says that this tender was used.

    `Card no` is as often a member's card, and `Check` a proofreader's mark.
    """
    if words.NO.fullmatch(said) or re.fullmatch("[0.,]*", said):
        return False
    numbered = re.fullmatch(r"(.+?) ?(#|no\.?|nr\.?|number|ref|amount)", heading)
    if numbered:
        return tender != "card" and bool(words.TENDERS["check"].match(heading) or tender == "wire")
    ticked = words.YES.fullmatch(said) or (tender != "card" and re.search("[0-9]", said))
    is_tender = any(pattern.fullmatch(heading.strip("?")) for pattern in words.TENDERS.values())
    return is_tender and bool(ticked) and heading != "check"
