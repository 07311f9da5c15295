"""ODS and XLS, read by python-calamine.

That library holds a whole tab in memory, empty cells included, and aborts if it cannot. So it runs
in a child process with a cap on memory, and sends the rows back as lines of JSON.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from reddog_ledger.files.reading import MB
from reddog_ledger.imports.sheets.formats import formatted
from reddog_ledger.imports.sheets.grid import (
    MEGABYTES,
    MOST_COLUMNS,
    MOST_ROWS,
    Grid,
    Line,
    bad_sheet,
)
from reddog_ledger.imports.sheets.merges import Area, with_merges
from reddog_ledger.imports.sheets.ods import Dropped, Lost, dropped_from
from reddog_ledger.imports.sheets.package import Package
from reddog_ledger.imports.sheets.times import SERIAL_ZERO

MEMORY, SECONDS = 400 * MB, 120

_CHILD = Path(__file__).with_name("ods_xls_child.py")
_UNREADABLE = 3


def ods_xls_grids(raw: bytes, package: Package | None = None) -> list[Grid]:
    """A grid for each tab that is not hidden. `package` is the file opened, if it is ODS."""
    if not find_spec("python_calamine"):
        raise bad_sheet(
            "The file is an ODS or XLS workbook, or has a password.",
            "Save it as XLSX or CSV, with no password. Or install the reader of ODS and XLS,"
            " in a clone of reddog: pip install '.[sheets]'",
        )
    grids, tabs = [], _from_the_child(raw).split(b"\f")[1:]
    dropped = dropped_from(package) if package else {}
    for tab in tabs:
        name, merged = json.loads(tab[: tab.index(b"\n")])
        lines = partial(
            _merged_lines, tab, dropped.get(name, Dropped([Area(*a) for a in merged], {}))
        )
        grids.append(Grid(lines, tab.count(b"\n") - 1, tab=name or "?", values_only=True))
    return grids


def _from_the_child(raw: bytes) -> bytes:
    limits = [MEMORY, MEGABYTES * MB, 2 * MOST_ROWS, MOST_COLUMNS]
    command = [sys.executable, "-P", str(_CHILD), json.dumps([sys.path, *limits])]
    try:
        return subprocess.run(
            command, input=raw, capture_output=True, timeout=SECONDS, check=True
        ).stdout
    except subprocess.CalledProcessError as failure:
        if failure.returncode == _UNREADABLE:
            cause = "The workbook is damaged, or has a password."
            raise bad_sheet(cause, "Save it as XLSX or CSV, with no password.") from None
    except subprocess.TimeoutExpired:
        pass
    except OSError as error:
        raise bad_sheet(f"The reader of ODS and XLS did not start ({error.strerror}).") from None
    raise bad_sheet(
        f"The workbook cannot be read within {MEMORY // MB} MB of memory and {SECONDS} seconds.",
        "A stray cell far from the others does this. Delete it, or save the tab as XLSX or CSV.",
    )


def _merged_lines(tab: bytes, dropped: Dropped) -> Iterator[Line]:
    return with_merges(_lines(tab, dropped.cells), dropped.merged)


def _lines(tab: bytes, lost: dict[tuple[int, int], Lost]) -> Iterator[Line]:
    stream = BytesIO(tab)
    stream.readline()
    for number, values in map(json.loads, stream):
        yield Line(
            number, [_text(v, lost.get((number, at), Lost())) for at, v in enumerate(values)]
        )


def _text(value: str | float, lost: Lost) -> str:
    if lost.text or isinstance(value, str):
        return lost.text or str(value)
    return formatted(repr(value), lost.format, SERIAL_ZERO)
