"""One bad record does not stop every later close and backup, and is never forgotten."""

from datetime import timedelta
from pathlib import Path

import pytest

from reddog_ledger import Approver, Ledger, LedgerError, verify
from tests.audit.editing import append_forged, edit, on_both_engines, run
from tests.support import dollars, play, refused, rewrite, sql, unguarded

ANTE, SETTLED = 9, 12
WHY = "Reported as case 17"


@pytest.fixture
def played(clock, unstaffed):
    """T1-1 is records 8 to 12, and a checkpoint covers it."""
    play(unstaffed, "5h 9c 7d", {"ann": 25})
    unstaffed.checkpoint()
    return unstaffed


def overdraw(location):
    paid = {"type": "CashedOut", "player": "bo", "amount": 9_900_00, "tender": "check"}
    return append_forged(location, stream="bankroll/bo", version=2, event=paid)


def standing(ledger):
    return [(finding.code, finding.position) for finding in ledger.audit().findings]


def accept_all(ledger):
    for position in sorted({position for _, position in standing(ledger)} - {None}):
        if any(code != "projection_differs" for code, at in standing(ledger) if at == position):
            ledger.accept_finding(position, reason=WHY)
    ledger.rebuild()


DAMAGE = {
    "a broken rule": (overdraw, "insufficient_bankroll"),
    "an edit": (lambda at: edit(at, ANTE, ":2500,", ":5000,"), "hash_mismatch"),
    "a garbled record": (lambda at: edit(at, ANTE, '"event"', "%%%"), "unreadable_record"),
    "a garbled player": (lambda at: edit(at, 4, '"event"', "%%%"), "unreadable_record"),
    "a garbled buy-in": (lambda at: edit(at, 3, '"event"', "%%%"), "unreadable_record"),
    "a garbled type": (lambda at: edit(at, ANTE, "AntePlaced", "AntePlazed"), "unreadable_record"),
    "a rewritten chain": (
        lambda at: rewrite(at, lambda records: records[ANTE - 1].update(by="pat")),
        "checkpoint_mismatch",
    ),
}


@pytest.mark.parametrize(
    ("engine", "kind"),
    [*(("sqlite", kind) for kind in DAMAGE), *(("postgres", kind) for kind in list(DAMAGE)[:3])],
    indirect=["engine"],
)
def test_closes_backups_and_restores_go_on_after_accepting(played, location, clock, kind):
    damage, code = DAMAGE[kind]
    damage(location)
    clock.tick(timedelta(days=2))
    with Ledger.open(location, by="pit") as ledger:
        with pytest.raises(LedgerError):
            ledger.close_day(reason="Not counted")
        with refused("audit_failed"):
            ledger.backup("refused.backup")
        accept_all(ledger)
        assert standing(ledger) == []
        ledger.buy_in("ann", dollars(5))
        play(ledger, "Qs Kd", {"ann": 5})
        closes = [ledger.close_day(reason="Not counted") for _ in range(2)]
        assert all(close.checkpoint for close in closes)
        assert closes[1].audited_since > 0
        answers = [ledger.audit(), ledger.audit(since_close=True), ledger.backup("a.backup")]
        ledger.export("a.jsonl")
        assert WHY in ledger.exceptions_report(ledger.info().today).model_dump_json()
        held = ledger.bankrolls()
    for copy in "a.backup", "a.jsonl":
        answers.append(Ledger.restore(copy, f"{copy}.db"))
        with Ledger.open(f"{copy}.db") as restored:
            assert (standing(restored), restored.bankrolls()) == ([], held)
    for answer in answers:
        assert (code, WHY) in [(each.code, each.reason) for each in answer.accepted]


def test_it_takes_a_manager_and_an_approver(staffed, supervisor, location):
    position = overdraw(location)
    with refused("approval_required"):
        staffed.accept_finding(position, reason=WHY)
    staffed.sign_in("supervisor", "supervisor-pin")
    with refused("not_permitted"):
        staffed.accept_finding(position, reason=WHY, approver=Approver("manager", "manager-pin"))
    staffed.sign_in("manager", "manager-pin")
    staffed.accept_finding(position, reason=WHY, approver=supervisor)
    [each] = staffed.audit().accepted
    assert (each.by, each.approver, each.verified) == ("manager", "supervisor", True)


def test_an_acceptance_without_authority_accepts_nothing(staffed, supervisor, location):
    position = overdraw(location)
    done = staffed.accept_finding(position, reason=WHY, approver=supervisor)
    rewrite(location, lambda records: records[-1].update(by="dealer"))
    staffed.rebuild()
    wanted = [("insufficient_bankroll", position), ("not_authorised", done.position)]
    assert (standing(staffed), staffed.audit().accepted) == (wanted, ())


def test_an_acceptance_that_claims_a_restore_is_never_verified(staffed, supervisor, location):
    staffed.accept_finding(overdraw(location), reason=WHY, approver=supervisor)
    rewrite(location, lambda records: records[-1]["event"].update(on_restore=True))
    assert [each.verified for each in staffed.audit().accepted] == [False]


@on_both_engines
def test_other_bytes_are_not_covered(played, location):
    edit(location, ANTE, '"pit"', '"pat"')
    played.accept_finding(ANTE, reason=WHY)
    assert standing(played) == []
    edit(location, ANTE, '"pat"', '"pet"')
    assert standing(played) == [("hash_mismatch", ANTE)]


def test_another_finding_is_not_covered(played, location):
    first = overdraw(location)
    second = append_forged(location)
    played.rebuild()
    played.accept_finding(first, reason=WHY)
    with unguarded(location):
        sql(location, "UPDATE events SET stream = 'bankroll/cy' WHERE position = ?", first)
    assert standing(played) == [("index_mismatch", first), ("insufficient_bankroll", second)]


def test_what_has_another_cure_cannot_be_accepted(played, location):
    with refused("no_finding"):
        played.accept_finding(ANTE, reason=WHY)
    run(location, f"UPDATE movements SET amount = 1 WHERE position = {ANTE}")
    with refused("cannot_accept", "Rebuild"):
        played.accept_finding(ANTE, reason=WHY)
    with unguarded(location):
        sql(location, "DELETE FROM events WHERE position = 5")
    with refused("cannot_accept", "restore a backup"):
        played.accept_finding(5, reason=WHY)


def test_a_checkpoint_kept_outside_is_not_the_houses_to_accept(played, location):
    kept = played.checkpoint().checkpoint
    DAMAGE["a rewritten chain"][0](location)
    with Ledger.open(location) as ledger:
        accept_all(ledger)
        assert (ledger.audit().ok, ledger.audit([kept]).ok) == (True, False)
        ledger.export("a.jsonl")
    with refused("archive_damaged"):
        Ledger.restore("a.jsonl", "a.db", checkpoints=[kept], accept_findings=True, reason=WHY)


def test_evidence_shows_an_acceptance_that_touches_its_hand(played, location, reddog):
    rewrite(location, lambda log: log[SETTLED - 1]["event"]["seats"][0].update(net=1_00))
    run(location, "DELETE FROM checkpoints")
    reddog(f"rebuild\nfinding accept {SETTLED} --reason '{WHY}'\nante T1 bo 5\ndeal T1 Qs Kd")
    assert f"ACCEPTED at #{SETTLED + 1}" in reddog("audit")
    assert reddog.attempt("evidence T1-1 -o touched.html").status == 1
    reddog("evidence T1-2 -o other.html")
    assert WHY in Path("touched.html").read_text().partition("the house accepted it")[2]
    assert WHY not in Path("other.html").read_text()
    checked = verify("touched.html", public_key=played.info().public_key)
    assert [finding.code for finding in checked.findings] == ["hand_differs"]


@pytest.mark.parametrize("kind", ["a broken rule", "an edit", "a garbled record"])
def test_a_restore_accepts_findings_alone_and_unverified(played, staffed, location, reddog, kind):
    damage, code = DAMAGE[kind]
    damage(location)
    staffed.export("a.jsonl")
    restore = "restore a.jsonl --db new.db --by pat"
    assert "--accept-findings" in reddog.attempt(restore).err
    assert reddog.refusal(f"{restore} --accept-findings") == (2, "bad_usage")
    assert not Path("new.db").exists()
    reddog(f"{restore} --accept-findings --reason '{WHY}'")
    accepted = reddog.json("audit --db new.db")["accepted"]
    assert (code, "pat", False) in [(it["code"], it["by"], it["verified"]) for it in accepted]
    reddog("backup new.backup --db new.db")


def test_a_hand_whose_settlement_is_garbled_is_voided_and_its_table_plays_on(played, location):
    edit(location, SETTLED, '"event"', "%%%")
    with Ledger.open(location) as ledger:
        accept_all(ledger)
        ledger.void("T1-1", reason="Its settlement is lost")
        play(ledger, "Qs Kd", {"ann": 5})
        assert (standing(ledger), ledger.bankroll("ann").balance) == ([], dollars(1_000))
        assert ledger.checkpoint().size == ledger.backup("a.backup").records
