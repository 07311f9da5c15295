"""XLS, read by python-calamine.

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

from reddog_ledger.documents.files import MB
from reddog_ledger.sheets.grid import MEGABYTES, Area, Grid, Line, bad_sheet, formatted
from reddog_ledger.sheets.notation import SERIAL_ZERO

MEMORY, SECONDS = 400 * MB, 120

_CHILD = Path(__file__).with_name("xls_child.py")
_UNREADABLE = 3


def xls_grids(raw: bytes) -> list[Grid]:
    """A grid for each tab that is not hidden."""
    if not find_spec("python_calamine"):
        raise bad_sheet(
            "The file is an XLS workbook, or has a password.",
            "Save it as XLSX or CSV, with no password. Or install the reader of XLS,"
            " in a clone of reddog: pip install '.[sheets]'",
        )
    grids = []
    for tab in _from_the_child(raw).split(b"\f")[1:]:
        about, _, rows = tab.partition(b"\n")
        name, merged = json.loads(about)
        lines, areas = partial(_lines, rows), [Area(*corners) for corners in merged]
        grids.append(Grid(lines, rows.count(b"\n"), name or "?", values_only=True, merged=areas))
    return grids


def _from_the_child(raw: bytes) -> bytes:
    command = [sys.executable, "-P", str(_CHILD), json.dumps([sys.path, MEMORY, MEGABYTES * MB])]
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
        raise bad_sheet(f"The reader of XLS did not start ({error.strerror}).") from None
    raise bad_sheet(
        f"The workbook cannot be read within {MEMORY // MB} MB of memory and {SECONDS} seconds.",
        "A stray cell far from the others does this. Delete it, or save the tab as XLSX or CSV.",
    )


def _lines(rows: bytes) -> Iterator[Line]:
    return (Line(number, [*map(_text, row)]) for number, row in map(json.loads, BytesIO(rows)))


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else formatted(repr(value), "", SERIAL_ZERO)
