"""Sends a checkpoint to the house's witnesses each minute, apart from the server's writer."""

import logging
import threading

from reddog_ledger.errors import passing_over
from reddog_ledger.serving.readers import Readers
from reddog_ledger.witnessing.sending import send
from reddog_schemas.errors import LedgerError

INTERVAL = 60.0

_log = logging.getLogger("reddog.server")


class CheckpointSender:
    def __init__(self, readers: Readers) -> None:
        self._readers, self._stop = readers, threading.Event()
        self._thread = threading.Thread(target=self._serve, name="reddog witnesses", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _serve(self) -> None:
        said: set[str] = set()
        while not self._stop.wait(INTERVAL):
            troubles = self._send()
            # An outage is logged as it begins, and not again each minute.
            for trouble in sorted(troubles - said):
                _log.warning("%s", trouble)
            said = troubles

    def _send(self) -> set[str]:
        """No fault may end the thread, since the witnesses would then go unasked in silence."""
        try:
            with passing_over("no_witness"), self._readers.borrow() as books:
                return {row.warning for row in send(books).witnesses if row.warning}
        except Exception as fault:
            why = fault if isinstance(fault, LedgerError) else type(fault).__name__
            return {f"No checkpoint went to the witnesses: {why}"}
        return set()
