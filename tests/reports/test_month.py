"""Four months with late mends and late counts, against a calculation that shares no code."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from random import Random

import pytest

from reddog_ledger import Ledger, write_report
from reddog_ledger.parsing import parse_shifts
from reddog_ledger.values import clock
from tests.support import play

FIRST, LAST, DAY = date(2025, 12, 27), date(2026, 3, 6), timedelta(days=1)
MONTHS = "2025-12", "2026-01", "2026-02", "2026-03"
SHIFTS = {"day": time(5, 50), "swing": time(14)}
PAYS = {"5h 9c 7d": 2, "5h 9c Kd": -1, "5h 7c 6d": 5, "2h Kc Ad": -1, "3h Tc 2d": -1}
TRAY = 50_000_00


def month_of(day):
    return f"{day:%Y-%m}"


@dataclass
class Shift:
    """One period, as the house's own notebook has it."""

    day: date
    table: str
    name: str
    id: int
    box: int
    tray_gain: int = 0
    short: int = 0
    closer: int = 0
    dropped: int | None = None

    @property
    def revenue(self):
        return 0 if self.dropped is None else self.tray_gain + self.dropped


class Notebook:
    """Plays the months through the ledger, and keeps its own figures as it goes."""

    def __init__(self, ledger):
        self.ledger, self.chance = ledger, Random(16)
        self.shifts, self.hands, self.wins, self.filed = [], [], [], {}

    def run(self):
        for day in (FIRST + n * DAY for n in range((LAST - FIRST).days + 1)):
            if day.day <= 6 or day.day >= 26:
                self.work(day)

    def work(self, day):
        for name, starts in SHIFTS.items():
            with clock.pretend(datetime.combine(day, starts, UTC)):
                if self.ledger.clock().in_doubt:
                    self.ledger.confirm_clock()
                self.shift(day, name, self.chance.choice(["T1", "T2"]))
        with clock.pretend(datetime.combine(day, time(23), UTC)):
            self.late_counts()
        with clock.pretend(datetime.combine(day + DAY, time(5), UTC)):
            self.ledger.close_day(through=day, reason="a box is late")
            if day.day == 2:
                month = month_of(day - 2 * DAY)
                self.ledger.close_month(month, accept=["uncounted"])
                self.filed[month] = self.revenue(month)

    def shift(self, day, name, table):
        ledger, chance = self.ledger, self.chance
        opened = ledger.open_table(table, cards="physical", tray=TRAY, day=day)
        shift = Shift(day, table, name, opened.position, box=chance.randint(1, 9) * 100_00)
        ledger.buy_in("ann", shift.box, table=table)
        shift.tray_gain -= shift.box
        for _ in range(2):
            cards, ante = chance.choice(list(PAYS)), chance.randint(5, 50)
            hand = play(ledger, cards, {"ann": ante}, table=table).hand
            self.hands.append((hand, day, table, cards, ante * 100))
            self.wins.append((day, day, table, -ante * 100 * PAYS[cards]))
            shift.tray_gain += self.wins[-1][-1]
        if chance.random() < 0.6:
            shift.tray_gain += self.mend(day, table)
        shift.closer = ledger.close_table(table, tray=TRAY + shift.tray_gain).position
        self.shifts.append(shift)

    def mend(self, day, tray):
        hand, played, table, cards, ante = self.hands.pop(self.chance.randrange(len(self.hands)))
        if self.chance.random() < 0.5:
            self.ledger.void(hand, reason="misdeal", from_tray=tray)
            change = ante * PAYS[cards]
        else:
            self.ledger.correct(hand, antes={"ann": ante + 7_00}, reason="tape", from_tray=tray)
            change = -7_00 * PAYS[cards]
        self.wins.append((day, played, table, change))
        return change

    def late_counts(self):
        for shift in self.shifts:
            if shift.dropped is None and self.chance.random() < 0.35:
                self.ledger.drop(shift.table, shift.box, period=shift.id)
                shift.dropped = shift.box
        shift = self.chance.choice(self.shifts)
        shift.tray_gain, shift.short = shift.tray_gain - 1_00, shift.short + 1_00
        true = TRAY + shift.tray_gain
        self.ledger.recount_tray(shift.table, true, replaces=shift.closer, reason="a chip short")

    def of(self, month):
        return [shift for shift in self.shifts if month_of(shift.day) == month]

    def revenue(self, month):
        return sum(shift.revenue for shift in self.of(month))

    def won(self, entered, concerns):
        return [w for w in self.wins if month_of(w[0]) in entered and month_of(w[1]) in concerns]


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    path = tmp_path_factory.mktemp("months") / "reddog.db"
    with clock.pretend(datetime.combine(FIRST, time(5), UTC)):
        ledger = Ledger.create(path, timezone="UTC", day_starts=time(4))
        ledger.change_profile(shifts=parse_shifts("day=06:00,swing=14:00"))
        ledger.add_player("ann")
        ledger.buy_in("ann", 20_000_00, tender="wire")
    with ledger:
        (notebook := Notebook(ledger)).run()
        yield notebook, {month: ledger.month_report(month) for month in MONTHS}


def summed(pairs):
    sums = Counter()
    for key, amount in pairs:
        sums[key] += amount
    return {key: amount for key, amount in sums.items() if amount}


@pytest.mark.parametrize("month", MONTHS)
def test_a_months_figures_are_those_of_the_notebook(house, month):
    notebook, report = house[0], house[1][month]
    shifts, own = notebook.of(month), notebook.won([month], [month])
    earlier = notebook.won([month], MONTHS[: MONTHS.index(month)])
    assert report.win == sum(win for *_, win in own)
    assert report.prior_month == sum(win for *_, win in earlier)
    assert report.counted_win == report.amended_win == notebook.revenue(month)
    assert report.drop == sum(shift.dropped or 0 for shift in shifts)
    assert report.hold == round(100 * report.counted_win / report.drop, 2)
    assert report.filed_win == notebook.filed.get(month)
    lacking = [shift.id for shift in shifts if shift.dropped is None]
    assert [line.opened for line in report.not_counted] == lacking
    assert report.uncounted_periods == len(lacking)
    for rows, column, field in (
        (report.days, "day", "day"),
        (report.tables, "table", "table"),
        (report.shifts, "shift", "name"),
    ):
        reported = summed((getattr(row, column), row.counted_win or 0) for row in rows)
        assert reported == summed((getattr(shift, field), shift.revenue) for shift in shifts)
    assert summed((r.day, r.win) for r in report.days) == summed((w[1], w[3]) for w in own)
    assert summed((r.table, r.win) for r in report.tables) == summed(w[2:] for w in own)


def test_the_months_sum_to_the_year(house):
    notebook, reports = house
    this_year = [reports[month] for month in MONTHS[1:]]
    assert all(report.prior_month for report in this_year)
    whole = sum(win for *_, win in notebook.won(MONTHS[1:], MONTHS))
    daily = notebook.ledger.daily_report(date(2026, 1, 1), LAST)
    _, before, year = reports["2026-03"].compared
    assert sum(report.win + report.prior_month for report in this_year) == whole
    assert year.win + year.prior_month == daily.win + daily.prior_day == whole
    assert year.counted_win == sum(map(notebook.revenue, MONTHS[1:]))
    assert before.counted_win == notebook.revenue("2026-02")
    assert reports["2026-01"].compared[1].counted_win == notebook.revenue("2025-12")


@pytest.mark.parametrize("month", MONTHS[:-1])
def test_the_amendments_lead_from_the_figure_filed_to_the_one_now_known(house, month):
    notebook, report = house[0], house[1][month]
    between = sum(item.counted_win for item in report.amendments)
    assert between == report.amended_win - report.filed_win != 0
    later = notebook.won(MONTHS[MONTHS.index(month) + 1 :], [month])
    assert sum(item.win for item in report.amendments) == sum(win for *_, win in later)
    listed_later = {item for other in house[1].values() for item in other.prior_month_items}
    assert set(report.amendments) <= listed_later


def test_only_the_chips_that_were_recounted_are_short(house):
    notebook, reports = house
    short = sum(shift.short for shift in notebook.shifts if shift.dropped is not None)
    assert sum(report.over_short for report in reports.values()) == -short


def test_a_range_of_days_also_gives_its_figures_as_now_known(house):
    notebook, _ = house
    [known] = notebook.ledger.daily_report(date(2026, 1, 1), date(2026, 1, 31)).as_amended
    assert known.counted_win == notebook.revenue("2026-01")
    assert known.win == sum(win for *_, win in notebook.won(MONTHS, ["2026-01"]))


def test_the_months_pass_the_audit_and_survive_a_rebuild(house):
    notebook, reports = house
    assert notebook.ledger.audit().findings == ()
    notebook.ledger.rebuild()
    for month, report in reports.items():
        again = notebook.ledger.month_report(month)
        assert (again.days, again.amendments) == (report.days, report.amendments)


@pytest.mark.parametrize("ending", ["html", "xlsx", "csv"])
def test_a_month_with_uncounted_periods_is_written_as(house, ending, tmp_path):
    assert house[1]["2026-03"].uncounted_periods
    write_report(house[1]["2026-03"], file := tmp_path / f"month.{ending}")
    assert file.stat().st_size
