"""The child process of `xls`. It imports nothing of the ledger's, to start quickly and small.

It reads a workbook on standard input. For each visible tab it writes a form feed, a line with the
tab's name and merged ranges, and a line for each row that holds anything.
"""

import json
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from io import BytesIO

_UNREADABLE, _TOO_LARGE = 3, 4


def _lines(raw: bytes) -> Iterator[str]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(BytesIO(raw))
    for about in book.sheets_metadata:
        if (about.typ, about.visible) != (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
            continue
        tab = book.get_sheet_by_name(about.name)
        merged = [(a[0] + 1, a[1], b[0] + 1, b[1]) for a, b in tab.merged_cell_ranges or ()]
        yield "\f" + json.dumps([about.name, merged])
        if tab.start:
            # The library gives the rows from the first, and the columns from the first one used.
            for number, row in enumerate(tab.iter_rows(), 1):
                if row.count("") < len(row):
                    yield json.dumps([number, [""] * tab.start[1] + [*map(_plain, row)]])


def _plain(value: object) -> str | float:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        return str(timedelta(seconds=round(value.total_seconds())))
    return value if isinstance(value, int | float) else str(value)


def main() -> int:
    sys.path[:], memory, room = json.loads(sys.argv[1])
    for limit, most in (resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, memory):
        # Setting it fails where a lower limit is in force already, and on macOS.
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (most, most))
    try:
        for line in _lines(sys.stdin.buffer.read()):
            if (room := room - len(line)) < 0:
                return _TOO_LARGE
            print(line)
    except MemoryError:
        return _TOO_LARGE
    except BaseException:  # a panic in the library is not an Exception
        return _UNREADABLE
    return 0


if __name__ == "__main__":
    sys.exit(main())
