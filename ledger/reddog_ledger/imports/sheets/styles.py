"""An XLSX workbook's cell styles, as far as they strike a cell out, hide it or format it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from reddog_ledger.imports.sheets.formats import BUILT_IN
from reddog_ledger.imports.sheets.package import Element, is_on

_WHITE, _BLACK = "FFFFFF", "000000"
_NAMED_COLOURS = {("theme", "0"): _WHITE, ("indexed", "1"): _WHITE, ("indexed", "9"): _WHITE}
_NAMED_COLOURS |= {("theme", "1"): _BLACK, ("indexed", "0"): _BLACK, ("indexed", "8"): _BLACK}


class Style(NamedTuple):
    format: str = ""
    struck: bool = False
    invisible: bool = False
    """Whether the text has the colour of its background."""


class Styles(NamedTuple):
    cells: list[Style]
    conditional: list[Style]


@dataclass(slots=True)
class _Look:
    """What a font, a fill or a border says, or all three for a conditional style."""

    struck: bool = False
    ink: str | None = None
    paper: str | None = None
    format: str = ""


def read_styles(elements: Iterable[Element]) -> Styles:
    styles, formats, look = Styles([], []), dict(BUILT_IN), _Look()
    looks: dict[str, list[_Look]] = {"fonts": [], "fills": [], "borders": []}
    for tag, attributes, _, parent in elements:
        if tag == "strike":
            look.struck = is_on(attributes.get("val", "1"))
        elif tag == "diagonal":
            look.struck |= attributes.get("style", "none") != "none"
        elif (parent, tag) == ("font", "color"):
            look.ink = _colour(attributes)
        elif tag in ("fgColor", "bgColor", "gradientFill"):
            look.paper = look.paper or _colour(attributes)
        elif attributes.get("patternType") == "none":
            look.paper = None
        elif (parent, tag) == ("dxf", "numFmt"):
            look.format = attributes.get("formatCode", "")
        elif (parent, tag) == ("numFmts", "numFmt"):
            formats[int(attributes["numFmtId"])] = attributes.get("formatCode", "")
        elif parent in looks:
            if tag == "border":
                look.struck &= any(
                    is_on(attributes.get(f"diagonal{way}")) for way in ("Up", "Down")
                )
            looks[parent].append(look)
            look = _Look()
        elif tag == "dxf":
            invisible = look.ink == (look.paper or _WHITE)
            styles.conditional.append(Style(look.format, look.struck, invisible))
            look = _Look()
        elif (parent, tag) == ("cellXfs", "xf"):
            font, fill, border = (
                _nth(looks[name], attributes.get(f"{name[:-1]}Id")) for name in looks
            )
            format = formats.get(int(attributes.get("numFmtId", 0)), "")
            invisible = (font.ink or _BLACK) == (fill.paper or _WHITE)
            styles.cells.append(Style(format, font.struck or border.struck, invisible))
    return Styles(styles.cells or [Style()], styles.conditional)


def _nth(looks: list[_Look], index: str | None) -> _Look:
    at = int(index or 0)
    return looks[at] if 0 <= at < len(looks) else _Look()


def _colour(attributes: dict[str, str]) -> str:
    """Text that is equal for two colours only if they look the same."""
    if float(attributes.get("tint", 0)) == 0:
        if "rgb" in attributes:
            return attributes["rgb"][-6:].upper()
        for pair in attributes.items() & _NAMED_COLOURS.keys():
            return _NAMED_COLOURS[pair]
    return str(sorted(attributes.items()))
