from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time
from rich.cells import cell_len

from reddog_cli.console.screen import TableWidget
from reddog_ledger import Ledger, Unusable
from tests.cli.console.support import SEVEN, antes, at_the_screen, fill_the_table
from tests.support import balances, deal_a_spread, dollars, nets, play


def test_a_shift_on_a_physical_table(ledger):
    async def scene(dealer):
        await dealer.types("s a\t\rs bo\r1 25 2 10\r")
        previewed = await dealer.types("d 5h9d")
        assert all(text in previewed for text in ("9♦", "typed?", "SPREAD 3", "Pays 2 to 1"))
        assert ledger.latest_hand("T1").cards == ()
        assert "9♦" not in await dealer.types("\bc\rr 1")
        assert dealer.row("ann")[0] == "▶1"
        assert "PLAYERS WIN" in await dealer.types("\rt 7d\r")
        assert dealer.row("ann") == ["1", "ann", "1,100", "25", "25", "pay", "100", "1×100"]
        assert "✗ ann cannot raise: 8♣ 8♦ is a pair." in await dealer.types(" d 8c8d\rr 1\r")
        await dealer.acknowledges()
        await dealer.types("t 8h\r")
        assert dealer.row("ann")[-4:] == ["pay", "275", "2×100", "3×25"]
        assert "2 8♣ 8♦ 8♥    trips" in dealer.sees
        assert "Take from ann 275, bo 110." in await dealer.types("correct 8c8d9h\rx\r")
        await dealer.types("tip 1 5\ru 2\rq\r")

    at_the_screen(ledger, "T1", scene)
    assert balances(ledger) == {"ann": 1_095, "bo": 1_020}
    assert ledger.audit().ok


def test_a_corrected_win_shows_only_what_is_still_to_pay(ledger):
    async def scene(dealer):
        await dealer.types("a ann 25\rd 5hTc\rt 7d\r")
        assert dealer.row("ann")[-1] == "1×25"
        assert "Pay ann 25" in await dealer.types("correct 5h9c8d\rx\r")
        assert dealer.row("ann")[-1] == "+50"

    at_the_screen(ledger, "T1", scene)


def test_a_shift_on_a_seeded_table_with_staff_controls(staffed, location):
    async def scene(dealer):
        assert "LOCKED" in await dealer.types("\x1bdealer\rdealer-pin")
        assert "dealer-pin" not in dealer.sees
        assert "Dealer dealer" in await dealer.types("\ra ann 25\r")
        commitment = staffed.latest_hand("T2").commitment
        assert f"Commitment {commitment}" in dealer.sees
        await dealer.types("c 7\r")
        if staffed.latest_hand("T2").status == "dealt":
            await dealer.types("t\r")
        hand = staffed.latest_hand("T2")
        assert (hand.status, hand.cut) == ("settled", "7")
        assert hand.seed in dealer.sees
        assert "VOID" in await dealer.types(" void\rx\rsupervisor\rsupervisor-pin\r")
        for _ in range(5):
            assert "-pin" not in await dealer.types("↑")
        assert "> a ann 25" in dealer.sees

    with Ledger.open(location) as nobody:
        at_the_screen(nobody, "T2", scene)
    assert staffed.replay("T2-1").ok
    assert staffed.hand("T2-2").events[-1].approver == "supervisor"


HAND = " d\rr 2 5\rt\r"


@pytest.fixture
def full_table(ledger, monkeypatch):
    """Seven seats have just played, and the shuffle will give 5♥ 9♣ 7♦."""
    fill_the_table(ledger, "T2")
    cards = ("5h", "9c", "7d")
    monkeypatch.setattr("reddog_ledger.game.play.top_cards", lambda *given: cards[: (*given, 3)[3]])
    ledger.antes("T2", dict.fromkeys(SEVEN, dollars(10)))
    ledger.deal("T2")
    ledger.draw("T2")
    return ledger


def test_seven_seats_with_two_raises_take_eleven_keys(full_table):
    at_the_screen(full_table, "T2", lambda dealer: dealer.types(HAND))
    assert len(HAND) == 11
    assert nets(full_table.hand("T2-2")) == dict.fromkeys(SEVEN, 20) | {"bo": 40, "ed": 40}


def test_no_doubled_key_skips_the_raises(full_table):
    async def scene(dealer):
        before_the_draw = HAND.removesuffix("t\r")
        for index, key in enumerate(before_the_draw):
            await dealer.types(before_the_draw[:index] + key + before_the_draw[index:])
            hand = full_table.latest_hand("T2")
            assert hand.status in ("betting", "dealt"), f"doubling {key!r} settled the hand"
            full_table.void(hand.hand, reason="Next case")
            await dealer.acknowledges()

    at_the_screen(full_table, "T2", scene)


def test_a_buy_in_at_the_cage_appears_by_itself(ledger, location, monkeypatch):
    monkeypatch.setattr("reddog_cli.console.screen.POLL_SECONDS", 0.01)
    ledger.seat_players("T1", ["ann"])

    async def scene(dealer):
        with Ledger.open(location, by="cashier", pin="cashier-pin") as cage:
            cage.buy_in("ann", dollars(234))
        for _ in range(200):
            await dealer.pilot.pause(0.02)
            if "1,234" in dealer.sees:
                return True
        return False

    assert at_the_screen(ledger, "T1", scene)


def test_a_failed_raise_stays_on_the_line_so_that_typing_ahead_cannot_draw(ledger, monkeypatch):
    def busy(*_, **__):
        raise Unusable("ledger_busy", "The ledger is busy.")

    async def scene(dealer):
        with monkeypatch.context() as patch:
            patch.setattr(ledger, "execute", busy)
            assert "> r 1 " in await dealer.types("r 1\r")
        await dealer.types("t\r")

    deal_a_spread(ledger)
    at_the_screen(ledger, "T2", scene)
    assert ledger.latest_hand("T2").status == "dealt"


def test_the_screen_outlives_a_ledger_that_cannot_be_read(ledger, monkeypatch):
    def lost():
        raise Unusable("connection_lost", "The connection was lost.")

    async def scene(dealer):
        with monkeypatch.context() as patch:
            patch.setattr(ledger, "info", lost)
            dealer.pilot.app.query_one(TableWidget).poll_ledger()
            assert "✗ The connection was lost." in await dealer.types("a ann 5")
        assert "✗" not in await dealer.types("\r")

    at_the_screen(ledger, "T1", scene)
    assert antes(ledger) == {"ann": 5}


_HELP_PAGES = 3


def test_the_space_that_turns_or_closes_help_places_no_bets(ledger):
    ledger.seat_players("T1", ["ann"])
    play(ledger, "Qs Kd", {"ann": 5})

    async def scene(dealer):
        assert "WHO is a seat's number" in await dealer.types("?")
        assert "Last hands" not in await dealer.types(" ")
        assert "Last hands" in await dealer.types(" " * (_HELP_PAGES - 1))

    at_the_screen(ledger, "T1", scene)
    assert ledger.latest_hand("T1").hand == "T1-1"


def test_no_key_leads_out_of_the_console(ledger, tmp_path):
    async def scene(dealer):
        before, files = dealer.sees, set(tmp_path.rglob("*"))
        await dealer.pilot.press("ctrl+p", "ctrl+z", "ctrl+s", "ctrl+backslash", "f1", "ctrl+c")
        assert (dealer.sees, set(tmp_path.rglob("*"))) == (before, files)
        app = dealer.pilot.app
        assert {key for key, bound in app.active_bindings.items() if bound.node is app} == {
            "ctrl+q"
        }

    at_the_screen(ledger, "T1", scene)


def test_long_ids_and_great_sums_fit_with_no_figure_cut_short(ledger, supervisor):
    players = ["x" * 60 + "-001", "x" * 60 + "-002", "山田太郎" * 8]
    ledger.change_rules("T1", max_ante=dollars(1_000_000_000), chips=(1, 100))
    for player in players:
        ledger.add_player(player)
        ledger.buy_in(player, dollars(1_000_000_000), tender="wire", approver=supervisor)
    ledger.seat_players("T1", players)
    play(ledger, "5h 7c 6d", dict.fromkeys(players, 499_999_999.99), players)

    async def scene(dealer):
        assert {cell_len(line) for line in dealer.sees.splitlines()} == {80}
        assert dealer.sees.count("499,999,999.99  499,999,999.99  pay 4,999,999,999.90") == 3
        assert all(ending in dealer.sees for ending in ("-001", "-002"))

    at_the_screen(ledger, "T1", scene)


def test_every_bet_of_a_crowded_hand_shows_with_the_cards(ledger):
    fill_the_table(ledger, "T1")
    ledger.antes("T1", dict.fromkeys([*SEVEN[:5], "ann/2", "bo/2", "bo/dealer"], dollars(10)))

    async def scene(dealer):
        await dealer.types("r 1/2")
        assert "▶1/2 second spot" in dealer.sees
        assert "2/d for the dealer" in dealer.sees
        ledger.antes("T1", {f"{player}/dealer": dollars(5) for player in SEVEN[:5]})
        seen = await dealer.types("\x1bd 5h 9c\rt 7d\r")
        assert seen.count("pay 20") == 7
        assert all(text in seen for text in ("5×d for the dealer", "tips 75", "SPREAD 3", "╭──"))

    at_the_screen(ledger, "T1", scene)


def test_the_last_entries_show_with_their_numbers(ledger):
    sale, tip = ledger.buy_in("ann", 200_00, table="T1"), ledger.tip("T1", "bo", 5_00)
    seen = at_the_screen(ledger, "T1", lambda dealer: dealer.types(""))
    assert f"#{tip.position} bo tips 5  #{sale.position} ann buys in for 200" in seen


def test_a_clock_in_doubt_stays_on_the_screen(ledger):
    with freeze_time(datetime.now(UTC) + timedelta(days=1)):
        ledger.tip("T1", "ann", dollars(5))

    async def scene(dealer):
        for keys in ("", "a ann 5\r", "\x1b", "d 5h 9c\r"):
            assert (await dealer.types(keys)).count("The clock is in doubt") == 1
        assert "Nothing was entered. Call a manager" in dealer.sees

    at_the_screen(ledger, "T1", scene)


def test_a_small_window_says_so_and_still_takes_commands(ledger):
    seen = at_the_screen(ledger, "T1", lambda dealer: dealer.types("a bo 5\r"), size=(50, 10))
    assert "needs 80×24" in seen
    assert antes(ledger) == {"bo": 5}
