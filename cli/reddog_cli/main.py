"""The entry point. It imports next to nothing, so that Ctrl-C is tidy from the first moment."""

import gc
import sys
from typing import NoReturn

INTERRUPTED = 130


def main() -> NoReturn:
    try:
        # Start-up makes many objects and little garbage, and a dealer is waiting.
        gc.disable()
        from reddog_cli.app import run

        gc.freeze()
        gc.enable()
        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
