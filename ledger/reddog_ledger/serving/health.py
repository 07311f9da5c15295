"""Whether the server could take a write now. Only a write can tell, so it makes a small one."""

import logging
import os
import threading
import time
from concurrent.futures import Future

from reddog_ledger.books.books import Books
from reddog_ledger.serving.writer import Writer
from reddog_ledger.store import sign_ins, wrong_pins
from reddog_schemas.errors import LedgerError

FRESH_FOR = 1.0
"""Seconds. Anyone may ask, so one probe answers all who ask within this time."""
PATIENCE = 3.0
_NOBODY = ""


class Health:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._lock = writer, threading.Lock()
        self._probe: Future[None] | None = None
        self._began, self._was_well = 0.0, True

    def is_well(self) -> bool:
        try:
            self._latest_probe().result(PATIENCE)
        except (LedgerError, TimeoutError) as fault:
            if self._was_well:
                why = str(fault) or f"A write takes over {PATIENCE:g} seconds."
                logging.getLogger("reddog.server").warning("The server is unwell. %s", why)
            self._was_well = False
        else:
            self._was_well = True
        return self._was_well

    def _latest_probe(self) -> Future[None]:
        with self._lock:
            now = time.clock_gettime(time.CLOCK_MONOTONIC)
            if self._probe is None or (self._probe.done() and now - self._began > FRESH_FOR):
                self._probe, self._began = self._writer.submit(_write_something), now
            return self._probe


def _write_something(books: Books) -> None:
    """Do what a sign-in does, for a token that nobody has and that has expired already."""
    wrong_pins.counted(books.db, _NOBODY, _NOBODY, lambda: True)
    expired = sign_ins.SignIn(os.urandom(32).hex(), _NOBODY, _NOBODY, 0, 0)
    sign_ins.add(books.db, expired, now=0)
