import ast
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_ledger.game import rules
from reddog_ledger.projections.books import Books
from tests.simulator import model
from tests.simulator.simulation import Diverged, simulate


def test_the_ledger_agrees_with_the_model_through_a_bad_night(location, engine, tmp_path):
    tally, _ = simulate(location, tmp_path, seed=1, steps=1_500 if engine == "sqlite" else 400)
    rarer = (
        ("correct", "void", "reverse", "close_day", "grant_approval", "transfer", "merge_players")
        if engine == "sqlite"
        else ()
    )
    for command in ("draw", "buy_in", "count_tray", *rarer):
        assert tally[command, "done"]
    assert tally["exceeds doubted"] > tally["exceeds accepted"] > 0


def test_the_ledger_agrees_with_the_model_through_a_server(path, tmp_path):
    tally, _ = simulate(str(path), tmp_path, seed=4, steps=250, served=True)
    assert tally["draw", "done"]


def test_a_doubt_that_goes_unraised_is_caught(path, tmp_path, monkeypatch):
    monkeypatch.setattr(Books, "drawer_holds", lambda books, opened: None)
    with pytest.raises(Diverged, match=r"exceeds|doubts logged"):
        simulate(str(path), tmp_path, seed=3, steps=1_000)


def test_a_seed_gives_the_same_log_to_the_byte(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("run") for _ in range(2)]
    first, second = (simulate(str(each / "a.db"), each, seed=2, steps=120) for each in folders)
    assert first == second


def test_a_wrong_payout_is_caught_with_its_seed_and_step(path, tmp_path, monkeypatch):
    monkeypatch.setattr(rules, "outcome_of", lambda cards: "push")
    with pytest.raises(Diverged, match=r"python -m tests.simulator --seed 3 --steps \d+"):
        simulate(str(path), tmp_path, seed=3, steps=1_000)


def test_every_command_that_takes_a_ref_is_in_the_model():
    writing = {
        name
        for name in dir(Ledger)
        if name[0] != "_"
        and {"ref", "options"} & {*getattr(getattr(Ledger, name), "__annotations__", ())}
    }
    # The simulator's logs are sound, so they have no finding to accept.
    unmodelled = {"recover_pin", "create", "execute", "accept_finding"}
    # The model takes a hand with no antes from one whose antes were taken back.
    unmodelled |= {"open_hand"}
    # A close would wait for a witness, and the simulator has no network.
    unmodelled |= {"add_witness", "remove_witness"}
    of_requests = {"ask_approval", "grant_approval", "decline_approval"}
    assert writing == {*model.COMMANDS, *of_requests, *unmodelled}


def test_the_model_imports_nothing_of_the_product():
    for file in Path(model.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "reddog" not in ast.unparse(node), file
