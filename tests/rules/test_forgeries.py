"""Whatever a write refuses, the audit finds. The forged logs are in `forgeries.py`."""

import ast
import inspect
import re
import traceback
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest

import reddog_ledger
from reddog_ledger import Ledger, LedgerError
from tests.rules.forgeries import FORGERIES
from tests.rules.forging import forge, write_sound_ledgers
from tests.support import refused, sql

SOURCE = Path(reddog_ledger.__file__).parent
IS_CHECK = re.compile(r"_?check(_|$)")
ONLY_A_WRITE_REACHES = {
    "authority.check_not_locked": "a lock-out stops a sign-in, and a sign-in leaves no record",
}


class Trials:
    """Audits each forgery once, and notes the lines at which the audit made a refusal."""

    def __init__(self, folder):
        self.folder, self.reached = folder, set()
        self.audited = cache(self._audited)

    def _audited(self, name):
        forgery, path = FORGERIES[name], self.folder / f"{list(FORGERIES).index(name)}.db"
        sound = self.folder / ("staffed.db" if forgery.staffed else "open.db")
        position = forge(sound, path, forgery.records) - forgery.before_last
        make = LedgerError.__init__

        def noting(*args, **options):
            stack = traceback.walk_stack(inspect.currentframe())
            self.reached |= {(frame.f_code.co_filename, line) for frame, line in stack}
            make(*args, **options)

        with Ledger.open(path) as ledger, patch.object(LedgerError, "__init__", noting):
            return path, position, ledger.audit()


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forgeries")
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("REDDOG_KEY_DIR", str(folder / "keys"))
        write_sound_ledgers(folder)
    return Trials(folder)


@pytest.mark.parametrize("sound", ["open.db", "staffed.db"])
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
        (rule, node.lineno)
        for rule, file, node in refusals_in_checks()
        if not any((file, n) in trials.reached for n in range(node.lineno, node.end_lineno + 1))
    }
    assert {each for each in unreached if each[0] not in ONLY_A_WRITE_REACHES} == set()
    assert {rule for rule, _ in unreached} == set(ONLY_A_WRITE_REACHES)


def refusals_in_checks():
    """Each `raise` in a function of the rule book whose name begins with `check` or `_check`."""
    for file in (*SOURCE.glob("rules/**/*.py"), *SOURCE.glob("game/*.py")):
        for function in ast.walk(ast.parse(file.read_text())):
            if isinstance(function, ast.FunctionDef) and IS_CHECK.match(function.name):
                raised = (node for node in ast.walk(function) if isinstance(node, ast.Raise))
                yield from ((f"{file.stem}.{function.name}", str(file), node) for node in raised)
