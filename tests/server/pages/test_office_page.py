from datetime import timedelta

import pytest
from playwright.sync_api import expect

from reddog_ledger import Ledger, verify
from reddog_ledger.serving import Service
from reddog_ledger.values import clock
from tests.cli.console.support import attended, say
from tests.server.pages.browsing import MARKUP, check_usable, downloaded, follow, grant, send, shows
from tests.support import debts, dollars, play, rewrite


def approve(pit):
    pit.goto("/pit")
    send(pit, "Approve")


def test_a_house_is_set_up_plays_a_night_and_closes_its_day_with_no_shell(
    tab, empty, location, listener
):
    empty.add_staff("manager", role="manager", pin="manager-pin")
    with listener.serve(Service(location)):
        office = tab("/", "manager")
        follow(office, "add your staff")
        for role in "supervisor", "cashier", "dealer", "auditor":
            send(office, "Add to the staff", staff=role, role=role, pin=f"{role}-pin")
        send(office, "Save the name and shifts", name="The Kennel", shifts="day=06:00")
        send(office, "Save the limits", large="20,000")
        send(office, "Add the terminal", terminal="screen", table="T1", display=True)
        display = office.inner_text("#token")
        send(office, "Add the terminal", terminal="felt", table="T1")
        token = office.inner_text("#token").removeprefix("REDDOG_TOKEN=")
        check_usable(office, "house")

        pit, cage = tab("/", "supervisor"), tab("/", "cashier")
        send(pit, "Open", table="T1", tray="5,000", cards="physical")
        approve(office)
        send(cage, "Open", drawer="W1", cash="1,000", chips="1,000")
        approve(pit)
        send(cage, "Add", name="Ann Lee", player="p-1")
        send(cage, "Buy in", amount="200")
        with Ledger.open(listener.url, token=token, by="dealer", pin="dealer-pin") as dealer:
            say(attended(dealer), "p-1 25", "d 5h 9c", "t 7d")
        shows(tab(display), "#hand", "Win: pays 2 to 1")
        send(cage, "Cash out", amount="all")
        send(cage, "Close", cash="950", chips="1,050")
        approve(pit)
        for button, count in (
            ("Count and close", {"tray": "4,950"}),
            ("Enter the drop", {"count": "0"}),
        ):
            pit.goto("/pit/table?table=T1")
            send(pit, button, **count)
            approve(office)

        auditor = tab("/", "auditor")
        send(auditor, f"Close {empty.info().today}")
        with auditor.expect_navigation():
            auditor.get_by_role("button", name="It is right").click()
        shows(auditor, "#night", "closed", "-50.00")
        shows(tab("/pit", "dealer"), "main", "Your work is at your table's console")
    assert (empty.info().name, empty.info().large, empty.audit().ok) == (
        "The Kennel",
        20_000_00,
        True,
    )


@pytest.fixture
def last_night(empty, location):
    """T1 was 25 short, T3's drop is not in, ann is owed 40 and bo is reportable."""
    with clock.pretend(clock.now() - timedelta(days=1)):
        ledger = Ledger.create(f"{location}.2", timezone="UTC", by="pit")
        for id, name in ("ann", "Ann Lee"), ("bo", "Bo Lee"):
            ledger.add_player(id, name=name)
            ledger.identify_player(id, document="Passport")
        ledger.buy_in("ann", dollars(500))
        ledger.buy_in("bo", dollars(10_001))
        for table in "T1", "T3":
            ledger.open_table(table, cards="physical", tray=dollars(5_000))
        play(ledger, "5h 9c Kd", {"ann": 25})
        play(ledger, "5h 9c 7d", {"bo": 10})
        ledger.adjust("ann", dollars(40), reason="A long wait")
        ledger.close_table("T1", tray=dollars(4_980))
        ledger.drop("T1", 0)
        ledger.close_table("T3", tray=dollars(5_000))
    for role in "manager", "supervisor", "auditor":
        ledger.add_staff(role, role=role, pin=f"{role}-pin")
        ledger.sign_in("manager", "manager-pin")
    with ledger:
        yield ledger


@pytest.fixture
def office(tab, last_night, listener):
    with listener.serve(Service(last_night.info().ledger)):
        yield tab("/", "auditor")


def test_the_controller_clears_last_night_and_closes_it(office, tab, last_night):
    day = last_night.info().today - timedelta(days=1)
    shows(office, "main", str(day), "T3", "lacks its drop", "25.00 short", "lost", "ann is owed 40")
    check_usable(office, "office")
    follow(office, "Every slip that fits")
    check_usable(office, "variance")
    send(office, "Note", note="Seen on the tape")
    office.goto("/office")
    send(office, "It is filed", number="31-1")
    send(tab("/office", "supervisor"), "Enter the drop", count="0")
    grant(last_night)
    office.reload()
    send(office, f"Close {day}")
    shows(office, "main", f"Day {day} closed", "Open variances", "None", "Cash reports due", "None")
    send(office, "Close the month", month=f"{day + timedelta(days=1):%Y-%m}")
    shows(office, "#refusal", "still open")

    office.select_option("[name=format] >> nth=0", "xlsx")
    report = downloaded(office, office.get_by_role("button", name="Get the report"))
    assert (report.name, report.read_bytes()[:2]) == (f"daily-{day}.xlsx", b"PK")
    journal = downloaded(office, office.get_by_role("button", name="Get the journal"))
    assert "Income:OverShort:T1" in journal.read_text()
    kept = downloaded(office, office.get_by_role("link", name="Download a checkpoint")).read_text()
    follow(office, "The whole report")
    shows(office, "body", "Daily report", "Signed checkpoint")
    assert office.evaluate("getComputedStyle(document.querySelector('dl')).display") == "flex"

    office.goto("/office/audit")
    send(office, "Run the audit", checkpoint=kept)
    shows(office, "[role=status]", "The audit passed", "Hands replayed: 2")
    assert office.locator("progress").count()
    rewrite(last_night.info().ledger, lambda records: records[5]["event"].update(amount=1))
    send(office, "Run the audit", checkpoint=kept)
    shows(office, "[role=status]", "The audit FAILED")


def test_the_auditor_answers_a_complaint(office, last_night):
    follow(office, "Hands")
    expect(office.locator("[name=find]")).to_be_focused()
    office.keyboard.type("lee")
    with office.expect_navigation():
        office.keyboard.press("Enter")
    follow(office, "bo")
    at = last_night.hands().hands[0]
    office.fill("[name=around]", f"{at.at:%H:%M}")
    office.fill("[name=day]", str(at.day))
    with office.expect_navigation():
        office.get_by_role("button", name="Find").click()
    expect(office.get_by_role("link", name="T1-1")).to_have_count(0)
    check_usable(office, "hands")
    follow(office, "T1-2")
    shows(office, "#replay", "It agrees")
    expect(office.get_by_role("img", name="7 of diamonds")).to_be_visible()
    check_usable(office, "hand")

    send(office, "Open a dispute", amount="20", claim=f"I raised {MARKUP}")
    send(office, "Add the note", note="The tape shows a raise")
    send(office, "Correct the hand", raises="bo=10", reason="On the tape")
    grant(last_night)
    shows(office, "#ruling", "Upheld", "bo is owed 20.00")
    check_usable(office, "dispute")
    assert debts(last_night)["bo"] == 20

    evidence = downloaded(office, office.get_by_role("link", name="The hand's evidence"))
    assert verify(evidence, public_key=last_night.info().public_key).ok
    case_file = downloaded(office, office.get_by_role("link", name="The case file"))
    assert "The tape shows a raise" in case_file.read_text()
    send(office, "Write the letter", text="We are sorry.")
    shows(office, "body", "Dear Bo Lee", "We are sorry.")
