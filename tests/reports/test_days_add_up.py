"""Random days with every kind of event, and the sums that must hold over them."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import count, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from reddog_ledger import Ledger, Refused
from reddog_ledger.game.rules import DECK
from reddog_ledger.values import clock

START = datetime(2026, 2, 26, 18, tzinfo=UTC)
PLAYERS, TABLES = ("ann", "bo", "cy"), ("T1", "T2")
_numbers = count()


def act(ledger, chance):
    player, table = chance.choice(PLAYERS), chance.choice(TABLES)
    amount, cards = chance.randint(5, 100) * 100, chance.sample(DECK, 3)
    position, hand = chance.randint(1, ledger.info().records), f"{table}-{chance.randint(1, 6)}"

    even_so = {"accept": ["exceeds"]}
    ways = {}, {"as_paid": True}, {"from_tray": chance.choice(TABLES)}
    why = {"reason": "x", **chance.choice(ways), **even_so}

    def move():
        day = ledger.info().today
        for period in ledger.daily_report(day).periods[-1:]:
            day += timedelta(days=chance.choice([-1, 1]))
            ledger.recount_tray(period.table, amount, replaces=period.opened, day=day, reason="x")

    def bet():
        ledger.antes(table, dict.fromkeys(chance.sample(PLAYERS, 2), amount))
        ledger.deal(table, cards[:2])

    def hand_played():
        bet()
        ledger.draw(table, cards[2])

    chance.choice(
        [
            *[bet, hand_played, hand_played, hand_played, ledger.close_day] * 2,
            lambda: ledger.raise_bet(table, player),
            *[lambda: ledger.draw(table, cards[2])] * 4,
            lambda: ledger.buy_in(player, amount, table=chance.choice([None, table]), **even_so),
            lambda: ledger.cash_out(player, amount, tender=chance.choice(["cash", "check"])),
            lambda: ledger.tip(table, player, amount),
            lambda: ledger.adjust(player, amount, charge=chance.random() < 0.5, **why),
            lambda: ledger.void(hand, **why),
            lambda: ledger.correct(hand, cards, antes={player: amount}, **why),
            lambda: ledger.void(hand, reason="x", owed="all"),
            lambda: ledger.pay(player, collect=chance.random() < 0.5),
            move,
            *[lambda: ledger.reverse(position, reason="x")] * 3,
            *[lambda: ledger.recount_tray(table, amount, replaces=position, reason="x")] * 2,
            *[lambda: ledger.count_tray(table, amount), lambda: ledger.drop(table, amount)] * 2,
            lambda: ledger.fill(table, amount),
            lambda: ledger.credit(table, amount, **even_so),
            lambda: ledger.change_rules(table, decks=chance.randint(1, 8)),
            lambda: ledger.close_table(table, tray=chance.choice([None, amount])),
            *[lambda: ledger.open_table(table, cards="physical", tray=amount)] * 3,
            lambda: ledger.open_dispute(hand, player, amount, claim="x"),
            lambda: ledger.close_day(reason="x"),
            lambda: ledger.close_day(reason="x", accept=["early"]),
        ]
    )()


def figures(ledger, day):
    return ledger.daily_report(day), ledger.exceptions_report(day)


@settings(max_examples=8)
@given(chance=st.randoms(use_true_random=True))
def test_random_days_add_up_and_a_closed_one_never_changes(chance):
    now, at_close = START, {}
    with clock.pretend(now):
        ledger = Ledger.create(f"days-{next(_numbers)}.db", timezone="UTC")
        for player in PLAYERS:
            ledger.add_player(player)
            ledger.buy_in(player, 3_000_00)
    for _ in range(250):
        now += timedelta(minutes=chance.randint(0, 60))
        with clock.pretend(now), suppress(Refused):
            act(ledger, chance)
            if (day := ledger.info().closed_through) and day not in at_close:
                at_close[day] = figures(ledger, day)

    assert ledger.audit().findings == ()
    assert {day: figures(ledger, day) for day in at_close} == at_close
    ledger.rebuild()
    assert {day: figures(ledger, day) for day in at_close} == at_close

    days = [date(2026, 2, 26) + timedelta(days=n) for n in range((now - START).days + 3)]
    reports, whole = list(map(ledger.daily_report, days)), ledger.daily_report(days[0], days[-1])
    for today, tomorrow in pairwise(reports):
        closings = {p.player: (p.closing, p.in_play) for p in today.players}
        for row in tomorrow.players:
            assert (row.opening, row.opening_in_play) == closings.get(row.player, (0, 0))
    for report in (*reports, whole):
        check_one(report)
    for name in ("hands", "antes", "raises", "win", "prior_day", "theoretical_win", "fills"):
        each_day = (getattr(row, name) for report in reports for row in report.tables)
        assert sum(each_day) == sum(getattr(row, name) for row in whole.tables)
    months = [ledger.month_report(month) for month in ("2026-02", "2026-03")]
    assert sum(month.win + month.prior_month for month in months) == whole.win + whole.prior_day
    held = {row.player: row.balance for row in ledger.bankrolls().bankrolls}
    assert {row.player: row.closing for row in whole.players} == held
    ledger.close()


def check_one(report):
    for column in ("opening", "change", "closing"):
        assert sum(getattr(row, column) for row in report.trial_balance) == 0
    for p in report.players:
        moved = p.buy_ins - p.cash_outs + p.result - p.tips + p.adjustments + p.prior_day
        moved += p.debts + p.unexplained
        assert p.opening + p.opening_in_play + moved == p.closing + p.in_play
    assert report.win == -sum(row.result for row in report.players)
    assert report.win == sum(row.win for row in report.dealers)
    assert report.prior_day == sum(item.win for item in report.prior_day_items)
