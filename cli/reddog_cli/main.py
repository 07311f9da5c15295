"""The entry point. It imports next to nothing, so that Ctrl-C is tidy from the first moment."""

import gc
import signal
import sys
from typing import NoReturn

INTERRUPTED = 130


def main() -> NoReturn:
    try:
        # Ended in these ways too, a command takes away a file that it had half written.
        for ending in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(ending) == signal.SIG_DFL:  # nohup's choice stands
                signal.signal(ending, signal.default_int_handler)
        # Work cut short, by Ctrl-C or a full disk, can fail again as it is tidied away.
        sys.unraisablehook = lambda _: None
        # Start-up makes many objects and little garbage, and a dealer is waiting.
        gc.disable()
        from reddog_cli.app import run

        gc.freeze()
        gc.enable()
        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
