"""What a token alone, a dealer's session, a table's terminal and a display cannot do."""

import json
import re
from pathlib import Path

import pytest

from reddog_ledger import Ledger, LedgerError
from reddog_ledger.catalogue import READERS
from reddog_ledger.service import routes
from reddog_ledger.serving import DISPLAY, Service
from reddog_schemas import reads
from reddog_schemas.commands import COMMANDS
from reddog_schemas.commands.approval import AskApproval, GrantApproval
from reddog_schemas.commands.cage import Reverse
from reddog_schemas.commands.hand import Draw, VoidHand
from reddog_schemas.commands.people import RecoverPin
from reddog_schemas.request import Read, type_of
from tests.server.running import http
from tests.support import SUPERVISOR, deal_a_spread, play, refused

SERVER_ONLY = {"key replace", "staff recover", "witness add"}
DEALERS_READS = {
    "own_requests",
    *("info", "clock", "parse_amount", "parse_time", "require_sign_in", "require_role"),
    *("table", "tables", "latest_hand", "hands", "hand", "replay", "recent_entries"),
    *("bankrolls", "players", "rehearse", "approval", "table_display"),
}


def served_paths(floor):
    return set(http(floor.url, "/openapi.json")[1]["paths"])


def test_every_read_has_a_route(floor):
    shapes = [s for s in vars(reads).values() if isinstance(s, type) and issubclass(s, Read)]
    named = {type_of(s) for s in shapes if not s.model_fields["type"].is_required()}
    served = {path for path in served_paths(floor) if path.startswith("/api/reads/")}
    assert served == set(map(routes.read_path, named))


def test_every_command_has_a_route_or_is_listed_as_local(floor):
    served = served_paths(floor)
    local = {each for each in map(type_of, COMMANDS) if routes.command_path(each) not in served}
    assert local == SERVER_ONLY


def test_a_new_read_is_not_given_to_dealers_or_displays_unnoticed():
    def of(role):
        return {type_of(shape) for shape, reader in READERS.items() if role in reader.roles}

    assert of("dealer") == DEALERS_READS
    assert of(DISPLAY) == {"table_display"}


def test_no_route_answers_without_a_staff_terminals_token(floor):
    for path in served_paths(floor):
        status, answer = http(floor.url, path, {})
        assert (status, answer["error"]["code"]) == (401, "bad_token")
    for token in floor.tokens["display"], "0" * 64, "é":
        headers = {"Authorization": f"Bearer {token}"}
        assert http(floor.url, routes.SIGN_IN, {"staff": "manager"}, headers)[0] == 401


def test_a_token_alone_reads_and_writes_nothing(floor):
    visit = floor.service.at_terminal(floor.tokens["office"])
    for shape in READERS:
        with refused("staff_required"):
            Ledger(visit).read(shape.model_construct())
    with refused("staff_required"):
        floor.at("office").add_player("cy")


def test_a_dealer_reads_no_report_and_no_register(floor, staffed):
    staffed.seat_players("T1", ["ann"])
    dealer = floor.at("pit-1", "dealer")
    for read in dealer.cash_report, dealer.daily_report, dealer.staff, dealer.approvals:
        with refused("not_permitted"):
            read()
    with refused("not_permitted"):
        dealer.player("ann")
    assert [row.player for row in dealer.bankrolls().bankrolls] == ["ann"]
    assert [row.player for row in dealer.players(find=" ").players] == ["ann"]
    assert dealer.bankroll("bo").balance == 1_000_00
    assert floor.at("office", "cashier").cash_report() == staffed.cash_report()


def test_a_tables_terminal_sees_and_plays_no_other_table(floor, staffed, supervisor):
    play(staffed, "5h 9c 7d", {"ann": 10})
    staffed.ante("T2", "bo", 5_00, ref="known")
    tip, sale = staffed.tip("T2", "bo", 1_00), staffed.buy_in("bo", 5_00)
    at, head = floor.at("pit-1", "dealer"), staffed.info().head
    for attempt in (
        lambda: at.table("T2"),
        lambda: at.latest_hand("t2"),
        lambda: at.hand("T2-1"),
        lambda: at.hands(table="T2"),
        lambda: at.recent_entries("T2"),
        lambda: at.deal("T2"),
        lambda: at.ante("T2", "bo", 5_00, ref="known"),
        lambda: at.void("T2-1", reason="x", approver=supervisor),
        lambda: at.reverse(tip.position, reason="x", approver=supervisor),
        lambda: at.reverse(sale.position, reason="x", approver=supervisor),
        lambda: at.rehearse(VoidHand(hand="T2-1", reason="x")),
        lambda: at.rehearse(Reverse(position=sale.position, reason="x")),
    ):
        with refused("wrong_terminal"):
            attempt()
    assert staffed.info().head == head
    assert [row.table for row in at.tables().tables] == ["T1"]
    assert [line.hand for line in at.hands().hands] == ["T1-1"]


OF_NO_TABLE = {
    *("info", "clock", "parse_amount", "parse_time", "require_sign_in", "require_role"),
    *("tables", "approvals", "bankrolls", "players", "player", "staff pin", "house clock"),
    *("player add", "player rename", "player identify", "player merge", "player exclude"),
    *("transfer", "chips"),
}


def test_a_tables_terminal_is_refused_every_command_and_read_that_is_not_its_own(floor, staffed):
    staffed.ante("T2", "bo", 5_00)
    staffed.open_dispute("T2-1", "bo", 5_00, claim="Short")
    void = VoidHand(hand="T2-1", reason="x")
    of_t2 = {"table": "T2", "hand": "T2-1", "dispute": "D1", "command": void}
    of_t2 |= {"position": staffed.tip("T2", "bo", 1_00).position}
    of_t2 |= {"approval": floor.at("pit-2", "dealer").ask_approval(void).approval}
    at_t1, head = Ledger(floor.service.at_terminal(floor.tokens["pit-1"])), staffed.info().head
    at_t1.sign_in("manager", "manager-pin")
    for shape in *READERS, *COMMANDS:
        if type_of(shape) in OF_NO_TABLE | SERVER_ONLY:
            continue
        fields = {name: of_t2[name] for name in shape.model_fields if name in of_t2}
        if shape is AskApproval:
            fields["command"] = void.model_dump()
        with refused("wrong_terminal"):
            (at_t1.read if shape in READERS else at_t1.execute)(shape.model_construct(**fields))
    assert (at_t1.approvals().approvals, staffed.info().head) == ((), head)


def test_a_tables_terminal_does_not_pay_from_another_tray_or_sell_for_the_cage(floor, staffed):
    play(staffed, "5h 9c 7d", {"ann": 10})
    staffed.open_dispute("T1-1", "ann", 5_00, claim="Short")
    at_t1 = floor.at("pit-1", "manager")
    ruling = {"reason": "x", "pay": 5_00, "approver": SUPERVISOR}
    with refused("wrong_terminal"):
        at_t1.resolve_dispute("D1", "upheld", from_tray="T2", **ruling)
    with refused("wrong_terminal"):
        at_t1.buy_in("ann", 5_00)
    assert at_t1.resolve_dispute("D1", "upheld", from_tray="T1", **ruling).ruling == "upheld"


@pytest.mark.parametrize("role", ["dealer", "cashier"])
def test_the_log_cannot_be_read_by_rehearsing_a_reversal_of_each_record(floor, staffed, role):
    play(staffed, "5h 9c 7d", {"ann": 10})
    staffed.open_dispute("T1-1", "ann", 5_00, claim="A secret claim")
    staffed.note_dispute("D1", "A secret note")
    staffed.resolve_dispute("D1", "upheld", reason="A secret reason", pay=1, approver=SUPERVISOR)
    reader, told = floor.at("office", role), []
    for position in range(1, staffed.info().records + 1):
        try:
            told.append(reader.rehearse(Reverse(position=position, reason="x")))
        except LedgerError as refusal:
            told.append(refusal.report())
    assert not re.findall("secret|5♥|5h", repr(told))


def test_a_dealer_learns_nothing_from_anothers_ref(floor, staffed):
    staffed.cash_out("bo", 777_00, ref="slip 1")
    with refused("ref_reused") as caught:
        floor.at("pit-1", "dealer").tip("T1", "ann", 1_00, ref="slip 1")
    assert "777" not in str(caught.value)


@pytest.mark.parametrize(
    ("terminal", "code"), [("office", "not_permitted"), ("pit-1", "wrong_terminal")]
)
def test_a_dealer_cannot_read_the_cages_entries_by_trying_to_reverse_them(
    floor, staffed, terminal, code
):
    dealer, tip = floor.at(terminal, "dealer"), staffed.tip("T1", "ann", 1_00)
    for entry in staffed.cash_out("bo", 777_00), staffed.exclude_player("bo", reason="Debts"):
        for attempt in dealer.rehearse, dealer.ask_approval:
            with refused(code):
                attempt(Reverse(position=entry.position, reason="x"))
    assert dealer.rehearse(Reverse(position=tip.position, reason="x")).moves == {"ann": 1_00}


def test_no_card_is_foreseen_by_a_rehearsal(floor):
    dealer = floor.at("pit-2", "dealer")
    hand = deal_a_spread(dealer)
    asked = dealer.ask_approval(VoidHand(hand=hand.hand, reason="x"))
    for command in Draw(table="T2"), GrantApproval(approval=asked.approval):
        with refused("unknown_command"):
            dealer.rehearse(command)


def test_a_display_shows_its_own_table_and_does_nothing(floor):
    display = Ledger(visit := floor.service.at_display(floor.tokens["display"]))
    assert (visit.own_table, display.table_display("T1").table) == ("T1", "T1")
    display.sign_in("manager", "manager-pin")
    for code, attempt in [
        ("wrong_terminal", lambda: display.table_display("T2")),
        ("not_permitted", display.bankrolls),
        ("not_permitted", lambda: display.ante("T1", "ann", 5_00)),
        ("bad_token", lambda: floor.service.at_display(floor.tokens["pit-1"])),
    ]:
        with refused(code):
            attempt()


def test_no_pin_is_recovered_key_replaced_or_witness_added_through_the_server(floor):
    headers = floor.headers("office", "manager")
    for type in SERVER_ONLY:
        assert http(floor.url, routes.command_path(type), {}, headers)[0] == 404
    browser = Ledger(floor.service.in_browser("10.0.0.1"))
    with refused("server_only"):
        browser.execute(RecoverPin(staff="manager", pin="mine"))


def test_a_terminal_is_told_none_of_the_servers_paths(floor, staffed, tmp_path):
    manager = floor.at("office", "manager")
    deal_a_spread(manager)
    reports = manager.daily_report, manager.cash_report, manager.exceptions_report
    told = [read() for read in (manager.info, manager.audit, *reports)]
    for key in staffed.info().key_files:
        Path(key).unlink()
    told.append(manager.close_table("T1"))
    assert "No checkpoint" in told[-1].warnings[0]
    for attempt in manager.checkpoint, lambda: manager.draw("T2"):
        with pytest.raises(LedgerError) as caught:
            attempt()
        told.append(caught.value)
    assert tmp_path.name not in repr(told)


def test_each_record_names_its_terminal_and_no_token_is_stored(floor, staffed, path):
    hand = floor.at("pit-1", "dealer").ante("T1", "ann", 5_00)
    browser = Ledger(floor.service.in_browser("10.0.0.1"))
    browser.sign_in("cashier", "cashier-pin")
    assert browser.buy_in("ann", 5_00).terminal == "(browser)"
    assert {entry.terminal for entry in staffed.hand(hand.hand).events} == {"pit-1"}
    stored = path.read_bytes() + Path(f"{path}-wal").read_bytes()
    assert [token for token in floor.tokens.values() if token.encode() in stored] == []
    assert staffed.audit().ok


def test_a_token_is_shown_once(staffed, reddog, monkeypatch):
    monkeypatch.setenv("REDDOG_STAFF", "manager")
    monkeypatch.setenv("REDDOG_PIN", "manager-pin")
    first, again = (reddog.json("terminal add d1 --table T1 --display --ref r") for _ in range(2))
    assert (first["path"], again["token"]) == (f"/display/{first['token']}", None)
    assert reddog.refusal("terminal add d2 --display") == (2, "bad_usage")
    assert reddog.refusal("terminal revoke d2") == (3, "unknown_terminal")
    reddog("terminal revoke D1")
    assert "revoked" in reddog("terminal list")
    assert first["token"] not in json.dumps(reddog.json("terminal list"))


def test_a_ledger_without_staff_is_not_served(unstaffed, location):
    with refused("controls_off"):
        Service(location)
