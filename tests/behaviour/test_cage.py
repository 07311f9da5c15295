from datetime import date, datetime

from tests.support import balances, dollars, play, refused


def test_an_id_is_one_player_in_any_letter_case(empty):
    empty.add_player("Zoë", name="[/x] [vip]")
    with refused("already_exists"):
        empty.add_player("ZOË")
    assert empty.buy_in("zoe\u0308", 1_00).player == "Zoë"
    assert empty.bankroll("zoë").name == "[/x] [vip]"


def test_cashing_out_all_leaves_what_is_in_play(ledger):
    ledger.ante("T1", "ann", dollars(25))
    paid = ledger.cash_out("ann", None)
    assert (paid.balance, paid.in_play, "975.00" in paid.summary) == (0, 25_00, True)
    with refused("insufficient_bankroll", "nothing to pay"):
        ledger.cash_out("ann", None)


def test_neither_a_cash_out_nor_a_tip_overdraws(ledger):
    with refused("insufficient_bankroll"):
        ledger.cash_out("ann", dollars(1_000.01))
    with refused("insufficient_bankroll"):
        ledger.tip("T1", "ann", dollars(1_001))
    assert ledger.tip("T1", "ann", dollars(5)).balance == dollars(995)


def test_a_bankroll_can_be_read_as_it_was(clock, ledger):
    clock.tick(600)
    ledger.ante("T1", "ann", dollars(25))
    clock.tick(600)
    play(ledger, "5h 9c 7d", {"ann": 25})

    def at(hour, minute):
        funds = ledger.bankroll("ann", as_of=datetime.fromisoformat(f"2026-03-04 {hour}:{minute}"))
        return funds.balance / 100, funds.in_play / 100

    assert [at(14, 59), at(15, 15), at(15, 20)] == [(0, 0), (975, 25), (1_050, 0)]


def test_an_excluded_player_finishes_the_hand_and_cashes_out_but_starts_nothing(clock, ledger):
    ledger.ante("T1", "ann", dollars(25))
    ledger.exclude_player("ann", reason="Asked to be", until=date(2026, 3, 5))
    ledger.deal("T1", ["5h", "9c"])
    ledger.raise_bet("T1", "ann")
    ledger.draw("T1", "7d")
    ledger.cash_out("ann", dollars(100))
    clock.move_to("2026-03-06T05:59-06:00")
    with refused("player_excluded", "through 2026-03-05"):
        ledger.ante("T1", "ann", dollars(25))
    with refused("player_excluded"):
        ledger.buy_in("ann", dollars(25))
    clock.tick(60)
    ledger.buy_in("ann", dollars(25))
    assert balances(ledger)["ann"] == 1_025


def test_an_exclusion_is_cut_short_only_by_a_reinstatement(clock, ledger):
    ledger.exclude_player("ann", reason="For good")
    with refused("exclusion_too_short"):
        ledger.exclude_player("ann", reason="Only today", until=date(2026, 3, 4))
    ledger.reinstate_player("ann", reason="Wrong person")
    assert not ledger.bankroll("ann").excluded
