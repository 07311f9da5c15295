from reddog_ledger import Ledger
from tests.support import balances, dollars, play, refused, sql


def test_a_repeated_ref_gives_the_first_answer_and_writes_nothing(ledger):
    bought = ledger.buy_in("ann", dollars(50), ref="slip 7")
    anted = ledger.ante("T1", "ann", dollars(25), ref="a")
    play(ledger, "5h 9c 7d", {"bo": 10})
    head = ledger.info().head
    assert ledger.buy_in("ann", dollars(50), ref="slip 7") == bought
    assert ledger.ante("T1", "ann", dollars(25), ref="a") == anted
    assert ledger.info().head == head


def test_a_repeated_table_command_gives_its_first_answer_too(ledger):
    filled = ledger.fill("T1", dollars(100), ref="fill")
    closed = ledger.close_table("T1", tray=dollars(5_100), ref="close")
    ledger.drop("T1", 0)
    ledger.open_table("T1", min_ante=dollars(10))
    assert ledger.fill("T1", dollars(100), ref="fill") == filled
    assert ledger.close_table("T1", tray=dollars(5_100), ref="close") == closed


def test_a_ref_used_for_something_else_is_refused_naming_its_first_use(ledger):
    first = ledger.buy_in("ann", dollars(50), ref="r")
    with refused("ref_reused", f"#{first.position}"):
        ledger.buy_in("ann", dollars(60), ref="r")
    with refused("ref_reused"):
        ledger.cash_out("ann", dollars(50), ref="r")
    with refused("ref_reused"):
        ledger.buy_in("ANN", dollars(50), ref="r")


def test_a_refused_command_does_not_use_up_its_ref(ledger):
    with refused("insufficient_bankroll"):
        ledger.cash_out("ann", dollars(5_000), ref="r")
    assert ledger.cash_out("ann", None, ref="r").balance == 0


def test_refs_survive_a_rebuild(ledger):
    ledger.buy_in("ann", dollars(50), ref="r")
    ledger.rebuild()
    ledger.buy_in("ann", dollars(50), ref="r")
    assert balances(ledger)["ann"] == 1_050


def test_a_ref_knows_nothing_of_names(empty, path):
    first = empty.add_player("p1", name="Zebedee", ref="r")
    assert empty.add_player("p1", name="Another", ref="r") == first
    assert not sql(path, "SELECT 1 FROM events WHERE body LIKE '%Zebedee%'")


def test_starting_a_ledger_is_safe_to_repeat_too(location):
    with Ledger.create(location, timezone="UTC", ref="r") as first:
        with Ledger.create(location, timezone="UTC", ref="r") as again:
            assert again.info().head == first.info().head
        with refused("ledger_exists"):
            Ledger.create(location, timezone="UTC", currency="EUR", ref="r")
