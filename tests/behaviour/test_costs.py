"""What a command reads does not grow with the register, or with one hand's history."""

from functools import partial

import pytest

from reddog_ledger.store import log
from reddog_ledger.subjects import day
from tests.bench import history
from tests.scenes import books_of
from tests.support import dollars, refused


@pytest.fixture
def decoded(monkeypatch):
    """The position of each record that is read from here on."""
    positions, decode = [], log.decode
    monkeypatch.setattr(log, "decode", lambda *line: positions.append(line[0]) or decode(*line))
    return positions


def test_a_mistyped_id_reads_only_the_player_that_it_suggests(ledger, tmp_path, decoded):
    sheet = tmp_path / "players.csv"
    sheet.write_text("id,name\n" + "".join(f"p{number:04}x,\n" for number in range(1_000)))
    ledger.import_players(sheet)
    books_of(ledger).forget()
    decoded.clear()
    with refused("unknown_player", r"Did you mean p0512x\?"):
        ledger.buy_in("p0512", 100)
    assert len(decoded) < 10


def test_changing_an_ante_again_does_not_read_its_earlier_changes(ledger, decoded):
    ledger.ante("T1", "ann", dollars(5))
    decoded.clear()
    for change in range(100):
        ledger.ante("T1", "ann", dollars(6 + change % 2))
    assert decoded == []


def test_a_close_names_so_many_outstanding_items_and_counts_the_rest(clock, ledger, monkeypatch):
    monkeypatch.setattr(day, "MOST_LISTED", 2)
    for table in "T3", "T4", "T5":
        ledger.open_table(table)
    clock.tick(86_400)
    with refused("items_outstanding", "and 3 more"):
        ledger.close_day()
    closed = ledger.close_day(reason="Not counted")
    assert (len(closed.outstanding), closed.outstanding[-1]) == (3, "and 3 more")
    assert "with 5 outstanding" in closed.summary


def test_no_read_and_no_close_decodes_the_finished_disputes_and_cash_of_earlier_days(
    tmp_path, decoded
):
    house = history.House(tmp_path / "history.db", 10)

    def counts():
        found = []
        for work in (
            *(partial(house.time, read) for read in history.READS.values()),
            house.close_a_day,
        ):
            decoded.clear()
            work()
            found.append(len(decoded))
        return found

    early = counts()
    for _ in range(3):
        house.close_a_day()
    assert counts() == early
