"""Finding, renaming and identifying players, and merging two ids of one person."""

from datetime import date, timedelta

import pytest

from tests.support import balances, dollars, play, refused, sql

pytestmark = pytest.mark.usefixtures("path")


@pytest.mark.parametrize("text", ["garcia", "GARCÍA ana", "García, Ána", "P-1"])
def test_a_player_is_found_whatever_the_case_or_accents(ledger, text):
    ledger.add_player("p-1", name="Ána García")
    assert [row.player for row in ledger.players(find=text).players] == ["p-1"]


def test_a_name_that_is_already_there_is_warned_of_with_the_other_id(ledger, reddog):
    assert reddog.json("player rename ann --name 'Søren Ødegård'")["warnings"] == []
    [warning] = reddog.json("player add p-1 --name ' soren  ODEGARD'")["warnings"]
    assert "also the name of ann" in warning
    listed = reddog.json("player list")["players"][0]
    assert (listed["name"], listed["balance"], listed["excluded"]) == (
        "Søren Ødegård",
        1000_00,
        False,
    )


def test_the_log_says_who_saw_a_document_and_holds_nothing_of_it(ledger, path):
    ledger.identify_player("ann", document="Passport X1234567", born=date(1980, 3, 4), ref="id")
    # The ref's digest cannot depend on the document, since any other passes for a repeat.
    assert ledger.identify_player("ann", document="?", ref="id").position == ledger.info().records
    known = ledger.player("ann")
    assert (known.identified_by, known.document) == ("manager", "Passport X1234567")
    log = str(sql(path, "SELECT body FROM events"))
    assert "X1234567" not in log
    assert "1980-03-04" not in log


def test_a_date_of_birth_must_have_come(ledger, reddog):
    for born in "2980-03-04", "4/3/80":
        assert reddog.refusal(f"player identify ann --document X --born {born}") == (2, "bad_day")


def test_forgetting_erases_the_names_and_documents_of_all_a_players_ids(ledger, path):
    ledger.identify_player("bo", document="Passport X1234567", born=date(1980, 3, 4))
    ledger.rename_player("bo", name="Bo Quarles")
    ledger.merge_players("bo", "ann", reason="One person")
    assert (ledger.player("ann").name, ledger.player("ann").born) == (
        "Bo Quarles",
        date(1980, 3, 4),
    )
    ledger.forget_player("ann")
    known = ledger.player("ann")
    assert (known.name, known.document, known.born, known.identified) == (None,) * 4
    stored = b"".join(
        file.read_bytes() for file in path.parent.glob("reddog.db*") if file.is_file()
    )
    assert [text for text in (b"X1234567", b"1980-03-04", b"Quarles") if text in stored] == []


def test_reportable_cash_waits_for_a_document(ledger):
    ledger.buy_in("ann", dollars(9_000))
    ledger.buy_in("ann", dollars(5_000), tender="card")
    with refused("identity_required"):
        ledger.buy_in("ann", 1, table="T1")
    ledger.identify_player("ann", document="Passport")
    [warning] = ledger.buy_in("ann", 1, table="T1").warnings
    assert "Reportable" in warning
    assert "identify" not in warning


def test_the_old_id_leads_to_the_new_with_its_chips_hands_and_statement(ledger):
    play(ledger, "5h 9c 7d", {"bo": 10})
    assert ledger.merge_players("bo", "ann", reason="One person").balance == dollars(2_020)
    assert ledger.cash_out("bo", dollars(20)).player == "ann"
    assert balances(ledger) == {"ann": 2_000}
    assert [line.hand for line in ledger.hands(player="ann").hands] == ["T1-1"]
    moved = [line.amount / 100 for line in ledger.statement("bo").movements]
    assert moved == [1_000, 1_000, -10, 30, 0, -20]


def test_a_second_id_does_not_evade_the_cash_total(ledger):
    ledger.fill("T1", dollars(5_000))
    ledger.buy_in("ann", dollars(4_000), table="T1")
    guest = ledger.guest("T1", dollars(4_000)).player
    ledger.merge_players(guest, "ann", reason="Gave her card")
    with refused("identity_required"):
        ledger.buy_in(guest, dollars(2_000), table="T1")
    ledger.identify_player("ann", document="Passport")
    assert "Reportable" in ledger.buy_in(guest, dollars(2_000), table="T1").warnings[0]
    [line] = ledger.cash_report().players
    assert (line.player, line.cash_in, line.reportable) == ("ann", dollars(11_000), True)


@pytest.mark.parametrize("excluded", ["ann", "bo"])
def test_a_second_id_does_not_evade_an_exclusion(ledger, excluded):
    ledger.exclude_player(excluded, reason="Asked to be")
    merged = ledger.merge_players("bo", "ann", reason="One person")
    assert merged.warnings == ("ann is excluded, under each of their ids.",)
    for id in "ann", "bo":
        with refused("player_excluded"):
            ledger.ante("T1", id, dollars(5))
    ledger.reverse(merged.position, reason="Two people")
    assert [row.player for row in ledger.players().players if row.excluded] == [excluded]


def test_undoing_one_merge_leaves_the_exclusion_that_another_brought(ledger):
    guest = ledger.guest("T1", dollars(5)).player
    ledger.exclude_player("bo", reason="For good")
    ledger.exclude_player(guest, reason="A week", until=ledger.info().today + timedelta(days=7))
    merged = ledger.merge_players("bo", "ann", reason="One person")
    ledger.merge_players(guest, "ann", reason="One person")
    ledger.reverse(merged.position, reason="Two people")
    assert ledger.player("ann").excluded_through == ledger.info().today + timedelta(days=7)


def test_a_merge_needs_an_approver_and_is_reversed_once(staffed, supervisor):
    with refused("approval_required"):
        staffed.merge_players("bo", "ann", reason="One person")
    merged = staffed.merge_players("bo", "ann", reason="One person", approver=supervisor)
    staffed.reverse(merged.position, reason="Two people", approver=supervisor)
    assert balances(staffed) == {"ann": 1_000, "bo": 1_000}
    with refused("already_reversed"):
        staffed.reverse(merged.position, reason="Again", approver=supervisor)


def test_an_id_with_a_stake_in_play_is_merged_after_the_hand(ledger):
    ledger.ante("T1", "bo", dollars(5), spot="dealer")
    with refused("live_stake"):
        ledger.merge_players("bo", "ann", reason="One person")


def settle_a_dispute(ledger):
    case = ledger.open_dispute("T1-1", "bo", dollars(20), claim="Misdeal")
    ledger.resolve_dispute(
        case.dispute, "upheld", reason="The tape agrees", void=True, as_paid=True
    )


@pytest.mark.parametrize(
    ("late", "gain"),
    [
        (lambda ledger: ledger.correct("T1-1", antes={"bo": dollars(25)}, reason="Misread"), 30),
        (lambda ledger: ledger.void("T1-1", reason="Misdeal"), -20),
        (lambda ledger: ledger.reverse(5, reason="The buy-in bounced"), -1_000),
        (settle_a_dispute, -20),
    ],
)
def test_what_reaches_a_merged_id_late_is_carried_on_and_goes_back_with_it(ledger, late, gain):
    play(ledger, "5h 9c 7d", {"bo": 10})
    ledger.add_player("cy")
    pairs = ("bo", "cy"), ("cy", "ann")
    merges = [ledger.merge_players(*pair, reason="One person").position for pair in pairs]
    late(ledger)
    closing = {row.player: row.closing / 100 for row in ledger.daily_report().players}
    assert closing == {"ann": 2_020 + gain, "bo": 0, "cy": 0}
    assert ledger.statement("ann").closing == dollars(2_020 + gain)
    with refused("already_merged"):
        ledger.reverse(merges[0], reason="Out of order")
    for position in reversed(merges):
        ledger.reverse(position, reason="Three people")
    assert balances(ledger) == {"ann": 1_000, "bo": 1_020 + gain, "cy": 0}
    for statement in map(ledger.statement, ["ann", "bo", "cy"]):
        assert sum(line.amount for line in statement.movements) == statement.closing
    assert ledger.audit().findings == ()
