"""An ODS file's styles, as far as they strike out or hide a cell or a tab."""

from collections.abc import Iterable
from functools import cache

from reddog_ledger.imports.sheets.grid import Mark
from reddog_ledger.imports.sheets.package import Element, is_on

_LINES = ("text-line-through-style", "text-line-through-type", "diagonal-bl-tr", "diagonal-tl-br")


class OdsStyles:
    def __init__(self, elements: Iterable[Element]) -> None:
        self._styles: dict[str, tuple[dict[str, str], list[str]]] = {}
        """By name: a style's own properties, and the styles that its conditions may apply."""
        self.mark = cache(self._mark)
        properties, conditional = dict[str, str](), list[str]()
        for tag, attributes, _, parent in elements:
            if (parent, tag) == ("style", "map"):
                conditional.append(unprefixed(attributes)["apply-style-name"])
            elif parent == "style":
                properties |= unprefixed(attributes)
            elif tag == "style":
                properties |= unprefixed(attributes)
                if is_on(properties.get("use-window-font-color")):
                    properties["color"] = "automatic"
                if properties["family"].startswith(("table", "text")):
                    self._styles[properties["name"]] = properties, conditional
                properties, conditional = {}, []

    def _mark(self, name: str) -> Mark | None:
        properties, (_, conditional) = self._inherited(name), self._styles.get(name, ({}, []))
        may_cancel = any(_mark_of(properties | self._inherited(each)) for each in conditional)
        return _mark_of(properties) or (Mark.CONDITIONAL if may_cancel else None)

    def _inherited(self, name: str) -> dict[str, str]:
        if name not in self._styles:
            return {}
        own, _ = self._styles[name]
        return self._inherited(own.get("parent-style-name", "")) | own


def unprefixed(attributes: dict[str, str]) -> dict[str, str]:
    """LibreOffice gives an error's type last, under a prefix of its own, so that one is kept."""
    return {name.rpartition(":")[2]: value for name, value in attributes.items()}


def _mark_of(properties: dict[str, str]) -> Mark | None:
    if any(properties.get(line, "none") != "none" for line in _LINES):
        return Mark.STRUCK
    paper = properties.get("background-color", "transparent").replace("transparent", "#ffffff")
    is_invisible = properties.get("color", "").lower() == paper.lower()
    return Mark.HIDDEN if is_invisible or properties.get("display") in ("false", "none") else None
