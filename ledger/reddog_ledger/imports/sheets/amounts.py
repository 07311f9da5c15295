"""Amounts with either decimal mark. The sheet as a whole settles what one cell cannot."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from reddog_ledger.imports.sheets.grid import Figure
from reddog_ledger.money import currency_marks
from reddog_schemas.errors import BadInput
from reddog_schemas.money import checked_amount
from reddog_schemas.text import quoted

DecimalMark = Literal["point", "comma"]


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = "|".join(
        f"[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+" for mark in (thousands, " ", "'")
    )
    return re.compile(f"([0-9]+|{grouped}|(?=[{decimal}][0-9]))(?:[{decimal}]([0-9]+|-))?")


_GRAMMARS: dict[DecimalMark, re.Pattern[str]] = {
    "point": _grammar(".", ","),
    "comma": _grammar(",", "."),
}
_PLAIN = str.maketrans("−–’", "--'")
_SIGNED = re.compile(r"\((.*)\)|-(.*)|(.*[0-9]) ?-")
_LONGEST = 40


class Amounts:
    def __init__(
        self, cells: Iterable[str], currency: str, given: DecimalMark | None, separator: str
    ) -> None:
        self._currency, self._given = currency, given
        shown: set[DecimalMark] = set()
        for cell in cells:
            with suppress(BadInput):
                if not isinstance(cell, Figure) and len(readings := self._readings(cell)) == 1:
                    shown.update(readings)
        # Semicolons come from places that write a decimal comma, so there 1,000 is in doubt too.
        self._shown = shown or ({"point"} if separator != ";" else set())

    def signed(self, text: str) -> int:
        readings = self._readings(text)
        mark = "point" if isinstance(text, Figure) else self._given
        if mark and mark not in readings:
            raise _bad(text, f"it does not have a decimal {mark}", "Check it, and --decimal.")
        if not mark and len(set(readings.values())) > 1:
            mark = self._settle(text)
        negative, units, fraction = readings[mark] if mark else next(iter(readings.values()))
        if len(fraction) > 2:
            raise _bad(text, "it has a fraction of a cent")
        cents = checked_amount(int(units + fraction.ljust(2, "0")), zero=True)
        return -cents if negative else cents

    def unsigned(self, text: str) -> int:
        if (cents := self.signed(text)) < 0:
            raise _bad(text, "it is negative", "Write it without a sign.")
        return cents

    def positive(self, text: str) -> int:
        return checked_amount(self.unsigned(text))

    def _settle(self, text: str) -> DecimalMark:
        """Three digits after a lone mark are thousands if the sheet agrees, and never cents."""
        whole: DecimalMark = "comma" if "." in text else "point"
        if self._shown == {whole}:
            return whole
        part = "point" if whole == "comma" else "comma"
        raise BadInput(
            "bad_amount",
            f"{quoted(text)} could be thousands or a decimal.",
            f"Add --decimal {whole} for thousands, or --decimal {part}.",
        )

    def _readings(self, text: str) -> dict[DecimalMark, tuple[bool, str, str]]:
        """Whether it is negative, its units and its fraction, by each mark that makes sense."""
        figure = unicodedata.normalize("NFKC", text[:_LONGEST]).translate(_PLAIN).upper()
        figure = self._bare(figure)
        if negative := _SIGNED.fullmatch(figure):
            figure = next(filter(None, negative.groups()), "")
        # An accountant's nothing is a dash beside the currency sign.
        figure = "0" if negative and negative[0] == "-" else self._bare(figure.removeprefix("+"))
        readings = {
            mark: (bool(negative), re.sub("[^0-9]", "", match[1]), (match[2] or "").rstrip("0-"))
            for mark, grammar in _GRAMMARS.items()
            if (match := grammar.fullmatch(figure))
        }
        if readings and len(text) <= _LONGEST:
            return readings
        if re.search(r"[$€£¥]|\b[A-Z]{3}\b", figure) and re.search("[0-9]", figure):
            raise _bad(text, f"this ledger is kept in {self._currency}")
        raise _bad(text, "it is not a plain figure")

    def _bare(self, figure: str) -> str:
        for mark in currency_marks(self._currency):
            figure = figure.strip().removeprefix(mark).removesuffix(mark)
        return figure.strip()


def _bad(text: str, why: str, advice: str = "Write it like 25 or 1,250.00.") -> BadInput:
    return BadInput("bad_amount", f"{quoted(text)} is not an amount: {why}.", advice)
