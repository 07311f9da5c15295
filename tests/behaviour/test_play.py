import hmac
import json
from datetime import date
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_ledger.game.shuffle import commitment_to, top_cards
from reddog_ledger.store.keys import read_key
from tests.scenes import exceptions
from tests.support import MANAGER, balances, deal_a_spread, dollars, nets, play, refused, sql


def key_files(location):
    """A server does not tell its terminals where the keys are."""
    with Ledger.open(location) as beside:
        return [Path(file) for file in beside.info().key_files]


def test_a_stake_leaves_the_bankroll_when_it_is_placed(ledger):
    ledger.ante("t1", "ANN", dollars(25))
    ledger.deal("T1", ["5h", "9c"])
    hand = ledger.raise_bet("T1", "ann")
    funds = ledger.bankroll("Ann")
    assert (funds.player, funds.balance, funds.in_play) == ("ann", 950_00, 50_00)
    assert (hand.hand, hand.spread, hand.pays, hand.seats[0].net) == ("T1-1", 3, 2, None)
    ledger.draw("T1", "7d")
    assert (ledger.bankroll("ann").balance, ledger.bankroll("ann").in_play) == (1_100_00, 0)


def test_a_second_ante_replaces_the_first_and_0_takes_it_back(ledger):
    ledger.ante("T1", "ann", dollars(25))
    assert ledger.ante("T1", "ann", dollars(10)).seats[0].balance == dollars(990)
    hand = ledger.ante("T1", "ann", 0)
    assert (hand.status, hand.seats, balances(ledger)["ann"]) == ("betting", (), 1_000)
    with refused("no_antes"):
        ledger.deal("T1", ["5h", "9c"])
    assert ledger.ante("T1", "bo", dollars(5)).hand == "T1-1"


def test_no_bet_overdraws_and_a_replaced_ante_counts_towards_the_new_one(ledger):
    ledger.cash_out("ann", dollars(970))
    ledger.ante("T1", "ann", dollars(20))
    ledger.ante("T1", "ann", dollars(30))
    with refused("insufficient_bankroll"):
        ledger.ante("T2", "ann", dollars(5))
    ledger.deal("T1", ["5h", "9c"])
    with refused("insufficient_bankroll", "ann has 0.00"):
        ledger.raise_bet("T1", "ann")


def test_several_raises_are_all_taken_or_none(ledger):
    ledger.ante("T1", "ann", dollars(20))
    ledger.deal("T1", ["5h", "9c"])
    with refused("not_in_hand"):
        ledger.raise_bets("T1", {"ann": None, "bo": None})
    assert ledger.hand("T1-1").seats[0].raised == 0


@pytest.mark.parametrize(
    ("code", "action"),
    [
        ("no_antes", lambda ledger: ledger.deal("T2")),
        ("out_of_turn", lambda ledger: ledger.draw("T1", "5h")),
        ("out_of_turn", lambda ledger: ledger.raise_bet("T1", "ann")),
        ("wrong_cards", lambda ledger: ledger.deal("T1")),
        ("wrong_cards", lambda ledger: ledger.deal("T1", ["5h"])),
        ("no_cuts", lambda ledger: ledger.deal("T1", ["5h", "9c"], cut="x")),
        ("not_in_hand", lambda ledger: ledger.ante("T2", "ann", 0)),
        ("bad_amount", lambda ledger: ledger.ante("T2", "ann", 25.0)),
        ("bad_amount", lambda ledger: ledger.ante("T2", "ann", True)),
        ("bad_bets", lambda ledger: ledger.antes("T2", {"ann": 5_00, "ANN": 5_00})),
        ("control_character", lambda ledger: ledger.ante("T2", "a\udc80", 5_00)),
        ("unknown_table", lambda ledger: ledger.ante("T3", "ann", 5_00)),
    ],
)
def test_a_refusal_writes_nothing(ledger, code, action):
    ledger.ante("T1", "ann", dollars(5))
    head = ledger.info().head
    with refused(code):
        action(ledger)
    assert ledger.info().head == head


def test_an_unknown_player_gets_the_near_match(ledger):
    with refused("unknown_player", "Did you mean ann"):
        ledger.ante("T1", "anne", dollars(5))


def test_a_seeded_table_takes_no_typed_cards_and_may_refuse_cuts(ledger):
    ledger.change_rules("T2", cuts=False)
    ledger.ante("T2", "ann", dollars(5))
    with refused("wrong_cards"):
        ledger.deal("T2", ["2h", "Ac"])
    with refused("no_cuts"):
        ledger.deal("T2", cut="lucky")


def test_seeded_cards_follow_from_the_committed_seed_and_the_cut(ledger):
    for _ in range(40):
        shown = ledger.ante("T2", "ann", dollars(5)).commitment
        hand = ledger.deal("T2", cut='é "7" \\ 🍀\u2028')
        assert (hand.status == "dealt") == bool(hand.spread)
        hand = ledger.draw("T2") if hand.spread else hand
        seed = bytes.fromhex(hand.seed)
        assert commitment_to(seed) == shown
        assert list(hand.cards) == top_cards(seed, hand.cut, 1)[: len(hand.cards)]
    assert ledger.audit().ok


def test_a_hand_is_carried_on_by_whoever_opens_the_ledger_next(ledger, location):
    hand = deal_a_spread(ledger)
    with Ledger.open(location, **MANAGER) as next_one:
        assert next_one.draw("T2").cards[:2] == hand.cards
    assert ledger.replay(hand.hand).ok
    assert ledger.latest_hand("T2").status == "settled"


def test_a_live_seed_is_in_no_output_and_nowhere_in_the_database(ledger, path, reddog):
    hand = deal_a_spread(ledger)
    [(body,)] = sql(
        path, "SELECT body FROM events WHERE stream = ? AND version = 1", f"hand/{hand.hand}"
    )
    secret = read_key(key_files(path)[0])
    seed = hmac.digest(secret, bytes.fromhex(json.loads(body)["event"]["nonce"]), "sha256")
    asks = [f"hand show {hand.hand}", f"replay {hand.hand}", "hand list", "audit", "table list"]
    seen = "".join(reddog(ask + flag) for ask in asks for flag in ("", " --json")).encode()
    seen += path.read_bytes() + Path(f"{path}-wal").read_bytes()
    for hidden in (seed, seed.hex().encode()[:16], secret, secret.hex().encode()):
        assert hidden not in seen
    assert ledger.draw("T2").seed == seed.hex()


def test_the_keys_are_for_their_owner_alone(ledger, location):
    assert {file.stat().st_mode & 0o777 for file in key_files(location)} == {0o600}


def test_with_the_dealing_key_lost_the_hand_is_voided_and_play_goes_on(ledger, location):
    hand, before = deal_a_spread(ledger), ledger.bankroll("ann")
    key_files(location)[0].unlink()
    with refused("dealing_key_lost", f"reddog void {hand.hand}"):
        ledger.draw("T2")
    assert ledger.void(hand.hand, reason="Key lost").seed is None
    assert ledger.bankroll("ann").balance == before.balance + before.in_play
    deal_a_spread(ledger)
    assert ledger.draw("T2").seed
    audit = ledger.audit()
    assert (audit.ok, audit.unrevealed) == (True, (hand.hand,))
    assert "seed unrevealed" in exceptions(ledger)[0].summary


def test_an_old_hand_replays_under_its_own_rules(ledger):
    play(ledger, "5h 7c 6d", {"ann": 10})
    ledger.change_rules("T1", pays=(9, 1))
    assert nets(play(ledger, "5h 7c 6d", {"ann": 10})) == {"ann": 90}
    assert ledger.replay("t1-1").ok
    assert "physical: no seed" in ledger.replay("T1-1").verdict


def test_half_past_two_belongs_to_the_day_before(clock, ledger):
    clock.move_to("2026-03-05T02:30-06:00")
    assert ledger.buy_in("ann", 1_00).day == date(2026, 3, 4)
    clock.move_to("2026-03-05T06:00-06:00")
    assert ledger.buy_in("ann", 1_00).day == date(2026, 3, 5)


@pytest.mark.parametrize(
    ("last_minute", "day"),
    [("2026-03-08T05:59-05:00", date(2026, 3, 7)), ("2026-11-01T05:59-06:00", date(2026, 10, 31))],
)
def test_the_day_ends_at_six_by_the_wall_clock_after_it_changes(clock, ledger, last_minute, day):
    clock.move_to(last_minute)
    ledger.confirm_clock()
    play(ledger, "5h 9c Kd", {"ann": 10})
    clock.tick(60)
    play(ledger, "5h 9c Kd", {"ann": 20})
    assert (ledger.daily_report(day).win, ledger.daily_report().win) == (10_00, 20_00)


def test_a_hand_that_straddles_the_boundary_counts_once_on_the_day_it_settles(clock, ledger):
    clock.move_to("2026-03-05T05:59-06:00")
    ledger.ante("T1", "ann", dollars(25))
    ledger.deal("T1", ["5h", "9c"])
    clock.tick(120)
    ledger.draw("T1", "7d")
    first, second = (ledger.daily_report(date(2026, 3, day)) for day in (4, 5))
    assert [(report.hands, report.win) for report in (first, second)] == [(0, 0), (1, -50_00)]
    assert (first.players[0].closing, first.players[0].in_play) == (975_00, 25_00)
    assert (second.players[0].opening, second.players[0].closing) == (975_00, 1_050_00)
    assert [line.hand for line in ledger.hands(day=date(2026, 3, 5)).hands] == ["T1-1"]


def test_a_commitment_that_is_shown_before_any_bet_is_the_one_that_is_played(ledger):
    opened = ledger.open_hand("T2")
    assert (opened.hand, opened.seats, opened.seed, opened.next) == ("T2-1", (), None, ("ante",))
    with refused("no_change"):
        ledger.open_hand("T2")
    with refused("wrong_cards"):
        ledger.open_hand("T1")
    assert ledger.audit().findings == ()
    ledger.ante("T2", "ann", 5_00)
    if ledger.deal("T2").status == "dealt":
        ledger.draw("T2")
    assert ledger.latest_hand("T2").commitment == opened.commitment
    assert ledger.replay("T2-1").ok


def test_a_hand_that_nobody_bet_on_does_not_keep_its_table_open(ledger):
    ledger.open_hand("T2")
    ledger.close_table("T2")
    assert (ledger.hand("T2-1").status, ledger.audit().findings) == ("void", ())
