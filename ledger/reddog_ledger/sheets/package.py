"""The zip of XML parts that a workbook is, read as a stream and within limits."""

import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import IO, NoReturn
from urllib.parse import unquote
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from reddog_ledger.documents.files import MB
from reddog_ledger.sheets.grid import MEGABYTES, bad_sheet
from reddog_schemas.errors import BadInput

Element = tuple[str, dict[str, str], str, str]
"""An element's tag, attributes and text, and its parent's tag."""

_CHUNK, _DEEPEST = 1 << 16, 64
_READING_GUIDE = "rPh"
"""How a text is pronounced. All that it holds takes its tag, so as not to pass for the text."""
_DAMAGE = (
    *(BadZipFile, zlib.error, expat.ExpatError, EOFError, OSError),
    *(LookupError, ValueError, OverflowError, RuntimeError),
)


@contextmanager
def unless_damaged() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise bad_sheet("The file is damaged, has a password, or is not a workbook.") from None


class Package:
    def __init__(self, raw: bytes) -> None:
        self._zip = ZipFile(BytesIO(raw))
        parts = self._zip.infolist()
        self._parts = {_key(part.filename): part for part in parts}
        # A part is never unpacked past the size that it declares, so a lie gains nothing.
        if sum(part.file_size for part in parts) > MEGABYTES * MB:
            cause = f"The workbook unpacks to more than {MEGABYTES} MB, the limit for a sheet."
            raise BadInput("file_too_large", cause, "Split it, or save the one tab as CSV.")
        if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
            raise BadZipFile

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._parts

    def read(self, part: str) -> bytes:
        with self._zip.open(found := self._parts[_key(part)]) as stream:
            return stream.read(found.file_size)

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that this one points to, by the link's id."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            link["Id"]: (
                posixpath.basename(link["Type"]),
                _key(posixpath.join("/", folder, link.get("Target", "").replace("\\", "/"))),
            )
            for tag, link, _, _ in (self.elements(listing) if listing in self else ())
            if tag == "Relationship"
        }

    def elements(self, part: str) -> Iterator[Element]:
        with self._zip.open(self._parts[_key(part)]) as stream:
            yield from elements(stream)


def elements(stream: IO[bytes]) -> Iterator[Element]:
    """Each element as it ends, so children come before their parent.

    Tags lose their prefix, and an attribute that is empty counts as absent.
    """
    ended: list[Element] = []
    path: list[tuple[str, dict[str, str]]] = [("", {})]
    text: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if text and path[-1][0] in ("p", "span", "a"):
            # In ODS a paragraph's text lies between its children. Each piece comes as a span.
            ended.append(("span", path[-1][1], "".join(text), path[-1][0]))
        if "" in attributes.values():
            attributes = {name: value for name, value in attributes.items() if value}
        if path[-1][0] == _READING_GUIDE:
            tag = _READING_GUIDE
        path.append((tag.rpartition(":")[2] if ":" in tag else tag, attributes))
        text.clear()

    def end(_: str) -> None:
        tag, attributes = path.pop()
        ended.append((tag, attributes, "".join(text), path[-1][0]))
        text.clear()

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = text.append, True
    parser.StartDoctypeDeclHandler = _no_entities
    while chunk := stream.read(_CHUNK):
        read = parser.CurrentByteIndex
        parser.Parse(chunk)
        # No workbook nests so deep or has a tag so long, and either would cost dearly.
        if len(path) > _DEEPEST or stream.tell() - read > MB:
            raise expat.ExpatError
        yield from ended
        ended.clear()
    parser.Parse(b"", True)
    yield from ended


def is_on(flag: str | None) -> bool:
    return flag in ("1", "true")


def _key(name: str) -> str:
    """A part's name has no letter case, and some Windows programs write it with backslashes."""
    return posixpath.normpath(unquote(name).replace("\\", "/")).lstrip("/").lower()


def _no_entities(*_: object) -> NoReturn:
    raise expat.ExpatError
