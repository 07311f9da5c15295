"""The entry point. It imports very little, so that an early Ctrl-C prints no traceback."""

import gc
import os
import signal
import sys
from typing import NoReturn

from reddog_cli import INTERRUPTED


def main() -> NoReturn:
    try:
        # These signals act like Ctrl-C, so that a command removes any file that it half wrote.
        for ending in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(ending) == signal.SIG_DFL:  # A signal that nohup ignores stays so.
                signal.signal(ending, signal.default_int_handler)
        # Clean-up after Ctrl-C or a full disk can fail too, and must not print a traceback.
        sys.unraisablehook = lambda _: None
        # A plug-in of pydantic's would be shown every record, and the search for one is slow.
        os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
        # A worker's Python would otherwise import from the current folder, whoever filled that.
        os.environ["PYTHONSAFEPATH"] = "1"
        # Start-up makes many objects and little garbage, and a dealer is waiting.
        gc.disable()
        from reddog_cli.app import run

        gc.freeze()
        # An import or an audit makes millions of objects and no cycles, so the collector can wait.
        gc.set_threshold(100_000)
        gc.enable()
        status = run(sys.argv[1:])
        gc.freeze()  # Python would otherwise collect on its way out.
        sys.exit(status)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
