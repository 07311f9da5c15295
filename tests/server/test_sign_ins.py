"""A sign-in that has ended stays ended, and no guess at a PIN goes uncounted."""

import shutil
from pathlib import Path

import pytest

from reddog_ledger import Approver, Ledger
from reddog_ledger.serving import Service
from tests.server.pages.test_page_requests import OURS, fetch
from tests.server.running import http
from tests.support import MANAGER, refused


def test_a_sign_in_holds_only_where_it_began_and_only_as_it_was_given(floor):
    session = floor.headers("pit-1", "dealer")["Reddog-Session"]
    in_browser = floor.service.in_browser("10.0.0.1").sign_in("manager", "manager-pin")
    for terminal, brought, status in [
        ("pit-1", session, 200),
        ("office", session, 401),
        ("pit-1", session[::-1], 401),
        ("office", in_browser.session, 401),
    ]:
        headers = floor.headers(terminal) | {"Reddog-Session": brought}
        assert http(floor.url, "/api/reads/tables", {}, headers)[0] == status


def test_a_sign_in_ends_after_sixteen_hours(clock, floor):
    dealer = floor.at("pit-1", "dealer")
    dealer.tables()
    clock.tick(16 * 3_600)
    with refused("pin_required"):
        dealer.tables()


def test_a_copied_cookie_ends_when_its_owner_signs_out(floor):
    session = floor.service.in_browser("test").sign_in("cashier", "cashier-pin").session
    cookie = OURS | {"Cookie": f"reddog_session={session}"}
    assert fetch(floor, "/cage", headers=cookie).status == 200
    fetch(floor, "/sign-out", form={}, headers=cookie)
    assert fetch(floor, "/cage", headers=cookie).status == 403


def test_a_copied_header_ends_when_its_terminal_signs_out(floor):
    headers = floor.headers("office", "cashier")
    assert http(floor.url, "/api/sign-out", {}, headers) == (200, None)
    assert http(floor.url, "/api/reads/tables", {}, headers)[0] == 401


def disable_and_enable(house):
    house.change_staff("cashier", active=False)
    house.change_staff("cashier", active=True)


def replace_the_terminal(house):
    house.revoke_terminal("office")
    house.add_terminal("office")


@pytest.mark.parametrize(
    ("code", "stop"),
    [
        ("bad_token", lambda house: house.revoke_terminal("OFFICE")),
        ("bad_token", replace_the_terminal),
        ("staff_disabled", lambda house: house.change_staff("cashier", active=False)),
        ("pin_required", disable_and_enable),
        ("pin_required", lambda house: house.set_pin("cashier", "another")),
        ("not_permitted", lambda house: house.change_staff("cashier", role="dealer")),
    ],
)
def test_a_change_at_the_servers_machine_stops_a_sign_in_at_once(floor, staffed, code, stop):
    cage = floor.at("office", "cashier")
    cage.drawers()
    stop(staffed)
    for attempt in cage.drawers, lambda: cage.buy_in("ann", 5_00):
        with refused(code):
            attempt()


def test_no_sign_in_comes_back_with_a_restored_ledger(floor, staffed):
    session = floor.headers("office", "cashier")["Reddog-Session"]
    staffed.backup("copy.db")
    Ledger.restore("copy.db", "restored.db")
    for key in map(Path, staffed.info().key_files):
        if key.exists():
            shutil.copy(key, f"restored.db{key.suffix}")
    with Service("restored.db") as restored, refused("pin_required"):
        Ledger(restored.at_terminal(floor.tokens["office"], session)).tables()


def test_no_token_of_a_sign_in_is_stored(floor, path):
    session = floor.headers("office", "cashier")["Reddog-Session"]
    beside = [file for file in path.parent.rglob("*") if file.is_file()]
    assert not [file for file in beside if session.encode() in file.read_bytes()]


def test_wrong_pins_lock_an_id_only_when_they_are_in_a_row(floor):
    terminal = floor.at("office")
    for _ in range(2):
        for _ in range(4):
            with refused("wrong_pin"):
                terminal.sign_in("cashier", "0000")
        terminal.sign_in("cashier", "cashier-pin")
    assert terminal.drawers().drawers == ()


def test_an_approvers_wrong_pin_counts_towards_a_lock_out(floor):
    dealer = floor.at("pit-1", "dealer")
    for code in ["wrong_pin"] * 5 + ["staff_locked"]:
        with refused(code):
            dealer.fill("T1", 100_00, approver=Approver("supervisor", "0000"))


def test_when_a_wrong_pin_cannot_be_counted_a_right_one_gets_the_same_answer(floor, location):
    # A file in the place of the folder stands for a full disk.
    shutil.rmtree(folder := Path(f"{location}.wrong-pins"))
    folder.touch()
    for pin in "0000", "manager-pin":
        with refused("disk_fault"):
            floor.at("office").sign_in("manager", pin)
    with Ledger.open(location, **MANAGER) as shell, refused("disk_fault", "Nobody can sign in"):
        shell.add_player("cy")


def test_one_terminal_cannot_try_many_ids_and_holds_up_no_other(clock, floor):
    guesser = floor.at("pit-1")
    for number in range(10):
        with refused("unknown_staff"):
            guesser.sign_in(f"guess{number}", "0000")
    with refused("too_many_tries"):
        guesser.sign_in("dealer", "dealer-pin")
    floor.at("pit-2").sign_in("dealer", "dealer-pin")
    clock.tick(60)
    guesser.sign_in("dealer", "dealer-pin")


def test_a_browser_is_not_told_who_is_on_the_staff(floor):
    said = set()
    for staff in "nobody", "dealer":
        with refused("wrong_pin") as caught:
            floor.service.in_browser("10.0.0.1").sign_in(staff, "0000")
        said.add(str(caught.value))
    assert len(said) == 1
