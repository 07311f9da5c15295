"""What goes wrong in a card room is refused, or doubted, with no option given."""

import json
from datetime import date, timedelta
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_schemas.commands.cage import CashOut
from tests.sheets.saving import CAGE, HANDS, saved
from tests.support import balances, dollars, nets, play, refused

pytestmark = pytest.mark.usefixtures("clock")

DAY = date(2026, 3, 4)


def accepted(ledger):
    lines = ledger.exceptions_report(date(2026, 3, 1), date(2026, 4, 30)).exceptions
    return [line.summary for line in lines if line.kind == "doubt accepted"]


def doubted(ledger, kind, write):
    """The write is refused with nothing written, goes through once accepted, and is listed."""
    head = ledger.info().head
    with refused("doubt_not_accepted", f"--accept {kind}") as caught:
        write()
    assert (caught.value.accept, caught.value.exit_status) == ((kind,), 3)
    with refused("doubt_not_accepted"):
        write(accept=["hidden"])
    assert ledger.info().head == head
    answer = write(accept=[kind])
    assert accepted(ledger)[-1].endswith(f"Accepted as {kind}.")
    assert ledger.audit().ok
    return answer


def test_a_scanned_barcode_is_no_buy_in(unstaffed, reddog):
    assert reddog.refusal("buy-in ann 96385074") == (3, "identity_required")
    error = json.loads(reddog.attempt("buy-in ann 96385074 --tender card --json").err)["error"]
    assert (error["code"], error["accept"]) == ("doubt_not_accepted", ["large"])
    assert balances(unstaffed)["ann"] == 1_000
    assert reddog.json("buy-in ann 96385074 --tender card --accept large")["balance"] > 0


def test_with_no_staff_a_large_amount_is_a_doubt(unstaffed):
    doubted(unstaffed, "large", lambda **o: unstaffed.chips_in("ann", dollars(25_001), **o))


def test_an_acceptance_is_logged_only_where_there_was_a_doubt(unstaffed):
    unstaffed.chips_in("ann", dollars(25_000), accept=["large"])
    assert accepted(unstaffed) == []


def test_with_staff_a_large_amount_needs_an_approver_whatever_is_accepted(staffed, supervisor):
    staffed.sign_in("cashier", "cashier-pin")
    with refused("approval_required", "A large amount"):
        staffed.chips_in("ann", dollars(1_000_000), accept=["large"])
    assert staffed.chips_in("ann", dollars(1_000_000), approver=supervisor).approver == "supervisor"


def test_an_unknown_kind_of_doubt_is_refused(ledger):
    with refused("bad_choice", "kind of doubt"):
        ledger.buy_in("ann", 5_00, accept=["all"])


def test_one_person_does_not_count_a_tray_a_drop_or_a_drawer(staffed):
    for count in (
        lambda: staffed.count_tray("T1", 5_00),
        lambda: staffed.close_table("T1", tray=5_00),
        lambda: staffed.open_table("T3", tray=5_00),
        lambda: staffed.drop("T1", 0),
        lambda: staffed.open_drawer("W1", cash=0, chips=0),
    ):
        with refused("approval_required", "A count"):
            count()


def test_the_only_open_drawer_takes_an_entry_that_names_none(ledger):
    ledger.open_drawer("W1", cash=100_00, chips=500_00)
    ledger.buy_in("ann", 200_00)
    ledger.fill("T1", 50_00)
    closed = ledger.close_drawer("W1", cash=300_00, chips=250_00)
    assert (closed.cash_over_short, closed.chips_over_short) == (0, 0)


def test_once_there_are_drawers_the_cage_needs_exactly_one_named_or_open(ledger):
    for drawer in "W1", "W2":
        ledger.open_drawer(drawer, cash=100_00, chips=500_00)
    with refused("drawer_required", "Open now: W1, W2"):
        ledger.buy_in("ann", 5_00)
    for drawer in "W1", "W2":
        ledger.close_drawer(drawer, cash=100_00, chips=500_00)
    with refused("drawer_required", "reddog drawer open"):
        ledger.cash_out("ann", 5_00)
    assert ledger.buy_in("ann", 5_00, table="T1").balance == 1_005_00


def test_a_drawer_beside_a_table_is_refused_unless_it_is_the_shifts(ledger, reddog, monkeypatch):
    ledger.open_drawer("W1", cash=0, chips=500_00)
    assert reddog.refusal("buy-in ann 5 --table T1 --drawer W1") == (3, "wrong_drawer")
    monkeypatch.setenv("REDDOG_DRAWER", "W1")
    reddog("buy-in ann 5 --table T1")
    assert ledger.drawers().drawers[0].expected_chips == 500_00


@pytest.mark.parametrize(
    ("method", "operands"),
    [
        ("cash_out", ("ann", 900_00)),
        ("buy_in", ("ann", 600_00)),
        ("fill", ("T1", 600_00)),
        ("credit", ("T1", 9_000_00)),
    ],
)
def test_more_leaving_a_drawer_or_a_tray_than_it_holds_is_a_doubt(ledger, method, operands):
    ledger.open_drawer("W1", cash=100_00, chips=500_00)
    doubted(ledger, "exceeds", lambda **o: getattr(ledger, method)(*operands, **o))


def test_a_tray_may_send_back_all_that_it_should_hold(ledger):
    play(ledger, "5h 9c Kd", {"ann": 25})
    with refused("doubt_not_accepted"):
        ledger.credit("T1", 5_026_00)
    ledger.credit("T1", 5_025_00)
    assert accepted(ledger) == []


def test_a_request_carries_the_doubts_that_its_asker_accepted(staffed, supervisor):
    staffed.open_drawer("W1", cash=100_00, chips=0, approver=supervisor)
    staffed.sign_in("cashier", "cashier-pin")
    too_much = CashOut(player="ann", amount=900_00)
    assert [doubt.kind for doubt in staffed.rehearse(too_much).doubts] == ["exceeds"]
    with refused("doubt_not_accepted"):
        staffed.ask_approval(too_much)
    request = staffed.ask_approval(too_much, accept=["exceeds"])
    staffed.sign_in("supervisor", "supervisor-pin")
    assert staffed.grant_approval(request.approval).outcome.balance == 100_00
    assert len(accepted(staffed)) == 1


def close_up(ledger):
    ledger.close_table("T1", tray=5_000_00)
    ledger.drop("T1", 0)
    ledger.close_table("T2")


def test_a_second_close_in_the_morning_does_not_close_today(ledger, clock):
    close_up(ledger)
    clock.tick(timedelta(hours=18))
    assert ledger.close_day(reason="T2 was not counted").day == DAY
    closed = doubted(ledger, "early", ledger.close_day)
    assert closed.day == DAY + timedelta(days=1)


def test_a_month_that_leaves_out_an_uncounted_period_is_a_doubt(ledger, clock):
    close_up(ledger)
    clock.tick(timedelta(days=28))
    ledger.confirm_clock()
    ledger.close_day(through=date(2026, 3, 31), reason="T2 was not counted")
    doubted(ledger, "uncounted", lambda **o: ledger.close_month("2026-03", **o))


def test_a_payment_above_the_claim_or_a_second_one_is_a_doubt(ledger):
    hand = play(ledger, "5h 9c Kd", {"ann": 25}).hand
    for dispute, pay in ("D1", 30_00), ("D2", 5_00):
        ledger.open_dispute(hand, "ann", 25_00, claim="it was a seven")
        ruling = {"dispute": dispute, "ruling": "goodwill", "reason": "no tape", "pay": pay}
        doubted(ledger, "repeat", lambda r=ruling, **o: ledger.resolve_dispute(**r, **o))


def test_odds_that_favour_the_players_are_a_doubt(ledger):
    doubted(ledger, "odds", lambda **o: ledger.open_table("T3", pays=(5, 4, 2, 2), **o))
    doubted(ledger, "odds", lambda **o: ledger.change_rules("T1", trips_pay=110, **o))
    ledger.change_rules("T1", max_ante=50_00)


def test_a_new_id_with_the_name_of_an_excluded_player_is_a_doubt(ledger):
    ledger.add_player("p1", name="Renée Modèle")
    ledger.exclude_player("p1", reason="asked to be")
    doubted(ledger, "namesake", lambda **o: ledger.add_player("p2", name="renee  modele", **o))
    doubted(ledger, "namesake", lambda **o: ledger.rename_player("bo", name="Renee Modele", **o))
    with refused("doubt_not_accepted", "Row 2: p3 has the name of p1") as caught:
        ledger.import_players(saved("id,name", "p3,RENÉE MODÈLE"))
    assert caught.value.accept == ("namesake",)


def test_someone_whose_document_shows_them_under_age_may_only_cash_out(ledger, clock):
    ledger.identify_player("ann", document="passport 1", born=date(2005, 3, 5))
    for attempt in (
        lambda: ledger.buy_in("ann", 5_00),
        lambda: ledger.ante("T1", "ann", 5_00),
        lambda: ledger.chips_in("ann", 5_00),
        lambda: ledger.transfer("bo", "ann", 5_00),
    ):
        with refused("under_age", "under 21"):
            attempt()
    ledger.cash_out("ann", 5_00)
    clock.tick(timedelta(days=1))
    ledger.ante("T1", "ann", 5_00)
    ledger.change_controls(min_age=22)
    with refused("under_age", "under 22"):
        ledger.buy_in("ann", 5_00)
    assert ledger.audit().ok


def test_a_reportable_player_is_not_forgotten_for_five_years(ledger, clock):
    ledger.identify_player("ann", document="passport 1")
    ledger.buy_in("ann", 9_500_00)
    clock.tick(timedelta(days=5 * 365 + 1))
    ledger.confirm_clock()
    with refused("kept_by_law", "forgotten after 2031-03-04"):
        ledger.forget_player("ann")
    assert ledger.player("ann").document == "passport 1"
    clock.tick(timedelta(days=1))
    ledger.forget_player("ann")
    assert ledger.player("ann").document is None


def test_a_paper_hand_is_paid_by_the_odds_of_its_own_time(ledger, clock):
    clock.tick(timedelta(hours=2))
    ledger.change_rules("T1", pays=(6, 4, 2, 1))
    clock.tick(timedelta(hours=2))
    rows = "T1,1,2026-03-04 16:00,ann,10,,5h,7c,6d", "T1,2,2026-03-04 18:00,bo,10,,5h,7c,6d"
    ledger.import_hands(saved(HANDS, *rows))
    assert nets(ledger.hand("T1-1")) | nets(ledger.hand("T1-2")) == {"ann": 50, "bo": 60}
    assert ledger.audit().ok


def test_a_seeded_table_that_went_over_to_paper_takes_its_hands_at_the_same_odds(ledger, clock):
    clock.tick(timedelta(hours=2))
    sheet = saved(HANDS, "T2,1,2026-03-04 16:00,ann,10,,5h,7c,6d")
    ledger.change_rules("T2", cards="physical", pays=(6, 4, 2, 1))
    with refused("rows_refused", "dealt seeded cards then"):
        ledger.import_hands(sheet)
    ledger.change_rules("T2", pays=(5, 4, 2, 1))
    assert ledger.import_hands(sheet).win == -50_00


def test_a_dry_run_meets_the_checks_of_the_import_and_writes_nothing(ledger, clock):
    sheet, head = saved(CAGE, "1,2026-03-04 14:00,ann,buy-in,5"), ledger.info().head
    assert ledger.import_cage(sheet, dry_run=True).added == 1
    clock.tick(timedelta(days=4))
    with refused("clock_in_doubt"):
        ledger.import_cage(sheet, dry_run=True)
    assert (ledger.info().head, balances(ledger)["ann"]) == (head, 1_000)


@pytest.mark.parametrize(
    "line",
    [
        "export -o out.jsonl",
        "export -o out.csv",
        "report cash -o out.xlsx",
        "report daily -o out.html",
        "dispute file D1 -o out.html",
        "evidence T1-1 -o out.json",
    ],
)
def test_what_tells_of_players_is_written_for_its_owner_alone(ledger, reddog, line):
    ledger.open_dispute(play(ledger, "5h 9c 7d", {"ann": 5}).hand, "ann", 0, claim="underpaid")
    file = Path(line.split()[-1])
    for _ in "new", "over one that everyone can read":
        reddog(line)
        assert file.stat().st_mode & 0o777 == 0o600
        file.chmod(0o644)


def test_a_key_that_everyone_can_read_is_not_used(ledger, path):
    dealing, signing = (Path(f"{path}.{purpose}-key") for purpose in ("dealing", "signing"))
    for key, use in (dealing, lambda: ledger.ante("T2", "ann", 5_00)), (signing, ledger.checkpoint):
        key.chmod(0o666)
        with refused("bad_key_file", "open to every account"):
            use()
        key.chmod(0o640)
        use()


def test_verify_passes_only_with_the_houses_key(ledger, reddog, tmp_path):
    ledger.write_evidence(play(ledger, "5h 9c 7d", {"ann": 5}).hand, "hand.json")
    with Ledger.create(tmp_path / "other.db") as other:
        keys = ledger.info().public_key, other.info().public_key
    given = [["--public-key", key] for key in keys]
    statuses = [reddog.attempt(["verify", "hand.json", *key]).status for key in (*given, [])]
    assert statuses == [0, 1, 1]
