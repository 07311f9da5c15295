"""A PIN is hashed at a proper cost, never shown, and counted when it is wrong."""

import hashlib
from contextlib import closing

import pytest

from reddog_ledger import Approver, Ledger, LedgerError
from reddog_ledger.service import sign_in
from reddog_ledger.store import lock, side_tables
from reddog_ledger.store.engines import open_database
from tests.support import refused


def failures(ledger):
    return [line for line in ledger.exceptions_report().exceptions if line.kind == "sign in failed"]


def test_wrong_pins_count_while_the_ledger_is_busy_and_are_logged_once(
    staffed, location, monkeypatch
):
    monkeypatch.setattr(lock, "PATIENCE", 0.05)
    with closing(open_database(location)) as other, Ledger.open(location) as guesser:
        with other.writing():
            for _ in range(5):
                with refused("wrong_pin"):
                    guesser.sign_in("dealer", "a guess")
            with refused("staff_locked"):
                guesser.sign_in("dealer", "dealer-pin")
        for _ in range(2):
            staffed.buy_in("ann", 100)
        assert len(failures(staffed)) == 5
        with refused("staff_locked"):
            guesser.sign_in("dealer", "dealer-pin")
    assert staffed.audit().ok


@pytest.mark.parametrize("typed", ["48215", "48215!"])
def test_a_pin_typed_for_an_id_is_neither_shown_nor_logged(staffed, location, typed, tmp_path):
    def buy_in_as(by):
        with Ledger.open(location, by=by) as other:
            other.buy_in("ann", 100)

    for attempt in (
        lambda: staffed.sign_in(typed, "manager-pin"),
        lambda: staffed.fill("T1", 100, approver=Approver(typed, "supervisor-pin")),
        lambda: staffed.set_pin(typed, "0000"),
        lambda: staffed.change_staff(typed, active=False),
        lambda: buy_in_as(typed),
    ):
        with pytest.raises(LedgerError) as caught:
            attempt()
        assert typed not in repr(caught.value) + str(caught.value)
    staffed.export(tmp_path / "log.jsonl")
    assert f'"{typed}"' not in (tmp_path / "log.jsonl").read_text()


def test_recovering_a_pin_does_not_log_an_id_that_nobody_has(staffed):
    staffed.export("log.jsonl")
    Ledger.restore("log.jsonl", "restored.db")
    with Ledger.open("restored.db", by="48215") as restored:
        assert restored.recover_pin("manager", "48215").by != "48215"


def test_a_new_hash_names_its_parameters_which_meet_the_floor(monkeypatch):
    monkeypatch.undo()
    name, *effort, salt, digest = sign_in.hash_pin("4821").split("$")
    assert (name, effort) == ("scrypt", ["16384", "8", "5"])
    again = hashlib.scrypt(b"4821", salt=bytes.fromhex(salt), n=2**14, r=8, p=5, dklen=32)
    assert again.hex() == digest


@pytest.mark.parametrize("hashed", ["", "scrypt$x$00$00", f"scrypt${2**40}$8$1$00$00"])
def test_a_damaged_hash_matches_nothing(hashed):
    assert not sign_in.pin_matches("4821", hashed)


def test_a_hash_of_the_first_release_is_made_stronger_when_it_is_next_used(staffed, location):
    digest = hashlib.scrypt(b"dealer-pin", salt=b"salt", n=2, r=8, p=1, dklen=32)
    with closing(open_database(location)) as db:
        with db.writing():
            side_tables.store_pin_hash(db, "dealer", f"scrypt$2${b'salt'.hex()}${digest.hex()}")
        staffed.sign_in("dealer", "dealer-pin")
        with db.reading():
            stored = side_tables.pin_hash(db, "dealer")
    assert stored.startswith("scrypt$2$8$5$")
    assert sign_in.pin_matches("dealer-pin", stored)
