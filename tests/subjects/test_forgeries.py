"""Whatever a write refuses, the audit finds. The forged logs are in `forgeries.py`."""

import ast
import inspect
import re
import traceback
from functools import cache
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import pytest

import reddog_ledger
from reddog_ledger import Ledger, LedgerError
from reddog_schemas.record import DoubtKind
from tests.subjects.forgeries import (
    CONTROLS,
    DOUBTS,
    FORGERIES,
    ONLY_WHILE_STRICT,
    SINCE_FORMAT_3,
    under_strict_controls,
)
from tests.subjects.forging import forge, sound_ledger, write_sound_ledgers
from tests.support import refused, sql

SOURCE = Path(reddog_ledger.__file__).parent
IS_CHECK = re.compile(r"_?(check|require)(_|$)")
ONLY_A_WRITE_REACHES = {
    ("duties.require_unlocked", "staff_locked"): "it stops a sign-in, which leaves no record",
    (
        "guards.require_may_play",
        "under_age",
    ): "a date of birth is kept beside the log, and erasable",
}
ONLY_A_WRITE_DOUBTS = {"exceeds": "what a drawer or a tray should hold is read from a projection"}
SHEETS_DOUBTS = {"hidden", "unseen", "remark", "unread", "order", "midnight", "live"}
"""Each is a record of its own, so one forgery serves for them all."""


class Trials:
    """Audits each forgery once, and notes the lines at which the audit made a refusal."""

    def __init__(self, folder):
        self.folder, self.reached = folder, set()
        self.audited = cache(self._audited)

    def _audited(self, name):
        forgery, path = FORGERIES[name], self.folder / f"{list(FORGERIES).index(name)}.db"
        sound = self.folder / sound_ledger(forgery.staffed, forgery.format)
        position = forge(sound, path, forgery.records) - forgery.before_last
        make = LedgerError.__init__

        def noting(*args, **options):
            stack = traceback.walk_stack(inspect.currentframe())
            self.reached |= {(frame.f_code.co_filename, line) for frame, line in stack}
            make(*args, **options)

        with Ledger.open(path) as ledger, patch.object(LedgerError, "__init__", noting):
            return path, position, ledger.audit()

    def codes(self, forgery, path):
        forge(self.folder / sound_ledger(forgery.staffed, forgery.format), path, forgery.records)
        with Ledger.open(path) as ledger:
            return {finding.code for finding in ledger.audit().findings}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forgeries")
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("REDDOG_KEY_DIR", str(folder / "keys"))
        write_sound_ledgers(folder)
    return Trials(folder)


@pytest.mark.parametrize("sound", ["open.db", "staffed.db", "open-2.db", "staffed-2.db"])
def test_the_ledgers_are_sound_before_they_are_forged(trials, sound, path):
    forge(trials.folder / sound, path, [])
    with Ledger.open(path) as ledger:
        assert ledger.audit().findings == ()


@pytest.mark.parametrize("name", FORGERIES)
def test_the_audit_finds(trials, name):
    _, position, audit = trials.audited(name)
    found = [(finding.code, finding.position) for finding in audit.findings]
    assert (FORGERIES[name].code, position) in found, audit.findings
    assert "chain_broken" not in dict(found)


OF_ANOTHER_TIME = {
    **{f"{name}, in a lenient house": each._replace(format=2) for name, each in CONTROLS.items()},
    **{
        f"{name}, in format 2": under_strict_controls(each) for name, each in SINCE_FORMAT_3.items()
    },
    **{f"the doubt {kind}, in format 2": each._replace(format=2) for kind, each in DOUBTS.items()},
    **{f"{name}, in format 3": each for name, each in ONLY_WHILE_STRICT.items()},
}


@pytest.mark.parametrize("name", OF_ANOTHER_TIME)
def test_a_record_is_not_held_to_the_rules_of_another_time(trials, name, path):
    assert OF_ANOTHER_TIME[name].code not in trials.codes(OF_ANOTHER_TIME[name], path)


@pytest.mark.parametrize("kind", DOUBTS)
def test_a_doubt_is_cleared_only_by_accepting_its_own_kind(trials, kind, tmp_path):
    *before, doubted = DOUBTS[kind].records
    for accepted in kind, "hidden":
        last = doubted | {"accepted": [{"kind": accepted, "detail": "x"}]}
        codes = trials.codes(DOUBTS[kind]._replace(records=(*before, last)), tmp_path / accepted)
        assert ("doubt_not_accepted" in codes) == (accepted != kind)


def test_every_doubt_has_a_forgery():
    assert {*DOUBTS, *ONLY_A_WRITE_DOUBTS, *SHEETS_DOUBTS} == {*get_args(DoubtKind)}


@pytest.mark.parametrize(
    "name",
    [
        "cashing out 8,900 that was never there",
        "an excluded player buys in",
        "an unknown player buys in",
        "a dealer promotes themself",
        "a cashier deals",
        "a ref is used twice",
        "a ref is used twice, in JSON's escapes",
        "an overdraft under the key `paper`",
        "a third card and no settlement",
    ],
)
def test_no_engine_restores_an_export_in_which(trials, name, tmp_path, server):
    path, position, _ = trials.audited(name)
    bodies = sql(path, "SELECT body FROM events ORDER BY position")
    Path("forged.jsonl").write_text("".join(f"{body}\n" for (body,) in bodies))
    places = [tmp_path / "new.db", *([server.empty_database()] if "ref" in name else [])]
    for place in places:
        with refused("archive_damaged", f"At line {position}:"):
            Ledger.restore("forged.jsonl", place)
    assert not (tmp_path / "new.db").exists()


def test_every_rule_has_a_forgery(trials):
    for name in FORGERIES:
        trials.audited(name)
    unreached = {
        (rule, _code_of(node))
        for rule, file, node in refusals_in_checks()
        if not any((file, n) in trials.reached for n in range(node.lineno, node.end_lineno + 1))
    }
    assert unreached == set(ONLY_A_WRITE_REACHES)


def _code_of(raised):
    """Or its line, if the refusal is made elsewhere."""
    given = getattr(raised.exc, "args", [])
    return next((each.value for each in given if isinstance(each, ast.Constant)), raised.lineno)


def refusals_in_checks():
    """Each `raise` in a function of the rule book whose name begins with `check` or `require`."""
    for file in (
        file for name in ("game", "state", "subjects") for file in SOURCE.glob(f"{name}/*.py")
    ):
        for function in ast.walk(ast.parse(file.read_text())):
            if isinstance(function, ast.FunctionDef) and IS_CHECK.match(function.name):
                raised = (node for node in ast.walk(function) if isinstance(node, ast.Raise))
                yield from ((f"{file.stem}.{function.name}", str(file), node) for node in raised)
