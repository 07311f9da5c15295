"""Everything printed passes through here, so that users' text can never steer a terminal."""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TextIO

from reddog_ledger import Unusable
from reddog_ledger.display import printable

_IN_ASCII = str.maketrans("♣♦♥♠×’−", "cdhsx'-")
_RED_CARD = re.compile("(?:10|[2-9JQKA])[♦♥]")
_QUICK_SECONDS = 0.4
"""Work that ends within this time gets no progress bar."""


def width() -> int:
    return max(40, shutil.get_terminal_size().columns)


def say(lines: Iterable[str]) -> None:
    try:
        _write(sys.stdout, lines)
    except OSError as error:
        _silence_stdout()
        # A closed pipe is not an error, because the command's work is already done.
        if not isinstance(error, BrokenPipeError):
            cause = f"The command was carried out, but its answer was lost ({error.strerror})."
            raise Unusable("cannot_write", cause, "Send the output somewhere else.") from None


def warn(lines: Iterable[str]) -> None:
    with suppress(OSError):
        _write(sys.stderr, lines)


@contextmanager
def progress(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Give a callback that draws a bar on a terminal's stderr once the work has proved slow."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda done, total: None
        return
    started, bar = time.monotonic(), None

    def update(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > _QUICK_SECONDS:
            from rich import console, progress

            bar = progress.Progress(console=console.Console(stderr=True), transient=True)
            stack.enter_context(bar).add_task(doing)
        if bar:
            bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield update


def _write(stream: TextIO | None, lines: Iterable[str]) -> None:
    if stream is None:
        return
    text, encoding = "".join(printable(line) + "\n" for line in lines), stream.encoding or "utf-8"
    if stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        text = _RED_CARD.sub("\x1b[31m\\g<0>\x1b[0m", text)
    if is_ascii(stream):
        text = text.translate(_IN_ASCII).encode(encoding, "backslashreplace").decode(encoding)
    stream.write(text)
    stream.flush()


def is_ascii(stream: TextIO) -> bool:
    """Whether the stream may show only ASCII, as in the C locale, where Python writes UTF-8."""
    # Python itself sets LC_CTYPE to C.UTF-8 in the C locale, so that value is ignored.
    ctype = os.environ.get("LC_CTYPE", "").replace("C.UTF-8", "")
    locale = os.environ.get("LC_ALL") or ctype or os.environ.get("LANG")
    return locale in ("C", "POSIX") or not (stream.encoding or "utf").lower().startswith("utf")


def _silence_stdout() -> None:
    # Python would otherwise flush stdout again at exit, and print a second error.
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
