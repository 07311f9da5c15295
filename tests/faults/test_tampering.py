from random import Random
from typing import get_args

import pytest

from reddog_schemas.events import Event
from tests.faults.tampering import Case, Change


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return Case(tmp_path_factory.mktemp("tampering"))


def test_the_ledger_under_test_has_every_kind_of_event(case):
    kinds = {record["event"]["type"] for record in case.records}
    # These are only in a ledger that is a month old, of an older format, or flawed.
    rare = {"MonthClosed", "FormatRaised", "FindingAccepted"}
    assert kinds == {event.__name__ for event in get_args(Event)} - rare


@pytest.mark.parametrize("forged", [False, True])
def test_a_record_that_is_stored_again_unchanged_gives_no_finding(case, forged):
    assert case.findings(Change(2, ("by",), "pit"), forged=forged) == set()


def test_a_change_to_one_field_of_any_record_is_found(case):
    by_kind = {}
    for change in case.changes():
        by_kind.setdefault(case.records[change.position - 1]["event"]["type"], []).append(change)
    for kind, changes in by_kind.items():
        case.check(Random(kind).choice(changes))
