import shutil

import pytest

from reddog_ledger import Ledger, verify
from tests.support import deal_a_spread, dollars, play, refused

NAME, REASON = "Zoë O'Hara 😀", 'Said "no" \\ twice \u2028 100%'


def a_house(location):
    ledger = Ledger.create(location, timezone="America/Chicago")
    ledger.add_staff("boss", role="manager", pin="4821", name="Bea Boss")
    ledger.sign_in("boss", "4821")
    ledger.add_player("ann", name=NAME)
    ledger.buy_in("ann", dollars(1_000), ref="slip-1")
    ledger.open_table("T1", cards="physical")
    ledger.open_table("T2")
    play(ledger, "5h 9c 7d", {"ann": 25})
    ledger.add_player("bo")
    ledger.exclude_player("bo", reason=REASON)
    deal_a_spread(ledger)
    return ledger


@pytest.mark.parametrize("way", ["onto the server", "back to a file"])
def test_a_house_moves_with_its_people_its_head_and_its_proofs(location, path, way):
    source, target = (path, location) if way == "onto the server" else (location, path)
    with a_house(source) as old:
        checkpoint, evidence = old.checkpoint().checkpoint, old.evidence("T1-1")
        info, staff, bankrolls = old.info(), old.staff(), old.bankrolls()
        old.backup("moving.db")
        old.export("before.jsonl")

    assert Ledger.restore("moving.db", target, checkpoints=[checkpoint]).head == info.head

    with Ledger.open(target, by="boss", pin="4821") as new:
        new.export("after.jsonl")
        before, after = (path.with_name(f"{each}.jsonl") for each in ("before", "after"))
        assert before.read_bytes() == after.read_bytes()
        assert (new.staff(), new.bankrolls()) == (staff, bankrolls)
        assert new.bankroll("ann").name == NAME
        new.buy_in("ann", dollars(1_000), ref="slip-1")
        assert new.info().head == info.head

        for key, place in zip(info.key_files, new.info().key_files, strict=True):
            shutil.copy(key, place)
        assert new.draw("T2").status == "settled"
        assert new.audit([checkpoint]).ok
        for proof in (evidence, new.evidence("T1-1", since=checkpoint)):
            assert verify(proof, public_key=info.public_key, checkpoint=checkpoint).ok


def test_an_export_is_restored_onto_a_server_with_the_roles_ready(location, path):
    with a_house(path) as old:
        head = old.export("log.jsonl").head
    assert Ledger.restore("log.jsonl", location).head == head
    with Ledger.open(location) as new:
        assert "The server connects as reddog_terminal" in new.info().access[0]
    with refused("ledger_exists"):
        Ledger.restore("log.jsonl", location)


def test_a_damaged_export_leaves_the_database_empty(location, path):
    with a_house(path) as old:
        old.export(export := path.with_name("log.jsonl"))
    export.write_bytes(export.read_bytes().replace(b'"amount":100000', b'"amount":900000'))
    with refused("archive_damaged"):
        Ledger.restore(export, location)
    with refused("no_ledger"):
        Ledger.open(location)
