"""Keeping the server's paths and its database's address out of what a terminal is told."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reddog_ledger.store import keys
from reddog_ledger.store.database import Database
from reddog_schemas.answers.receipts import HouseInfo
from reddog_schemas.errors import BadInput, CheckFailed, LedgerError, Refused, Unusable

_KINDS = {kind.exit_status: kind for kind in (CheckFailed, BadInput, Refused, Unusable)}
_LEDGER = "the server's ledger"
_IN_OUR_OWN_WORDS = ("dealing_key_lost", "signing_key_lost", "server_away", "server_busy")
"""Any other fault may quote the database or the system, and so name a host, a role or a folder."""


class Redaction:
    def __init__(self, db: Database) -> None:
        self._instead = dict.fromkeys(keys.key_files(db), "the server")
        self._instead |= {str(db.key_stem): _LEDGER, db.name: _LEDGER}

    def answer(self, answer: Any) -> Any:
        if isinstance(answer, HouseInfo):
            return answer.model_copy(update={"ledger": _LEDGER, "key_files": (), "access": ()})
        if warnings := getattr(answer, "warnings", None):
            return answer.model_copy(update={"warnings": tuple(map(self._text, warnings))})
        return answer

    @contextmanager
    def of_errors(self) -> Iterator[None]:
        try:
            yield
        except LedgerError as error:
            cause, hint = self._text(error.cause), self._text(error.hint)
            if isinstance(error, Unusable):
                logging.getLogger("reddog.server").warning("%s", error)
                if error.code not in _IN_OUR_OWN_WORDS:
                    cause = f"The server cannot use its ledger ({error.code.replace('_', ' ')})."
                    hint = "The server's own log says more."
            details = [*map(self._text, error.details)]
            raise _KINDS[error.exit_status](
                error.code,
                cause,
                hint,
                details,
                steps=error.steps,
                figures=error.figures,
                accept=error.accept,
            ) from None

    def _text(self, text: str) -> str:
        for private, public in self._instead.items():
            text = text.replace(f"key {private}", f"key at {public}").replace(private, public)
        return text
