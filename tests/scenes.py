"""Ways to look past the fixtures' own set-up, and to write a log as an earlier release did."""

from contextlib import contextmanager

import pytest

_LAST_OF_THE_STAFFING = 14


def exceptions(ledger, *span):
    """The exceptions of the `ledger` fixture, less those of taking on its staff."""
    lines = ledger.exceptions_report(*span).exceptions
    return [line for line in lines if not 8 <= line.position <= _LAST_OF_THE_STAFFING]


def books_of(ledger):
    with ledger._direct() as direct:
        return direct.books


@contextmanager
def in_format_2():
    """A ledger that begins in here takes what format 2 let pass, until it is written outside."""
    with pytest.MonkeyPatch.context() as patch:
        for module in "service.backend", "projections.appending", "audit.resuming":
            patch.setattr(f"reddog_ledger.{module}.FORMAT", 2)
        yield
