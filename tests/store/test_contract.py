"""What every engine promises the rest of the ledger. Each test runs on each engine."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256

import pytest

from reddog_ledger import Ledger, Unusable
from reddog_ledger.store import lock, log, side_tables, workers
from reddog_ledger.store.database import Table
from reddog_ledger.store.engines import (
    create_database,
    open_database,
    remove_database,
    scratch_database,
)
from tests.postgres.server import PASSWORD
from tests.support import MANAGER, balances, dollars, refused

CHIPS = Table("chips", {"colour": str}, {"amount": int, "mark": bytes}, indexes=(("amount",),))
COUNTS = Table("counts", {"colour": str}, {"amount": int})
AWKWARD = ["é😀", "it's", '"', "\\", "\\x41", "a\u2028b", "?", "%s", "100%", "$1", "'; --", ""]


@pytest.fixture
def db(empty, location):
    with closing(open_database(location)) as db:
        with db.writing():
            db.recreate(CHIPS)
            db.recreate(COUNTS)
        yield db


@pytest.fixture
def other(db, location):
    with closing(open_database(location)) as other:
        yield other


def count(db, *rows):
    with db.writing():
        db.run(COUNTS.add(), rows)


def read(db, sql, *values):
    with db.reading():
        return db.rows(sql, values)


def counts_through(handle):
    with closing(handle.open()) as db:
        return read(db, COUNTS.select())


def test_values_come_back_as_they_went_in(db):
    rows = [(text, 2**63 - 1 - n, text.encode() + b"\0\xff") for n, text in enumerate(AWKWARD)]
    rows += [("none", None, None), ("least", -(2**63), b"")]
    with db.writing():
        db.run(CHIPS.insert(), iter(rows))
    by_colour = f"{CHIPS.select()} WHERE colour = ?"
    with db.reading():
        for row in rows:
            for found in (db.rows(by_colour, row[:1]), list(db.scan(by_colour, row[:1]))):
                assert found == [row]
                assert list(map(type, found[0])) == list(map(type, row))


def test_a_sum_is_an_exact_integer(db):
    count(db, ("red", 2**60), ("blue", 1), ("red", 2))
    [(total,)] = read(db, "SELECT sum(amount) FROM counts")
    assert (total, type(total)) == (2**60 + 3, int)
    assert read(db, "SELECT sum(amount) FROM counts WHERE colour = ?", "green") == [(None,)]


def test_a_percent_sign_is_only_text_and_so_is_a_question_mark_where_there_are_no_values(db):
    count(db, ("why?", 1), ("100%", 2), ("other", 3))
    sql = "SELECT amount FROM counts WHERE (colour = ? OR colour LIKE '1%') AND amount > ?"
    with db.reading():
        assert (
            sorted(db.rows(sql, ("why?", 0))) == sorted(db.scan(sql, ("why?", 0))) == [(1,), (2,)]
        )
        assert db.rows("SELECT '%s?'") == [("%s?",)]


def test_text_sorts_by_its_bytes_whatever_the_language(db):
    colours = ["a", "B", "é", "z", "a-b", "a/b", "a0", "ab", "Z", "_", "😀", "\uff21"]
    count(db, *((colour, 1) for colour in colours))
    in_order = read(db, "SELECT colour FROM counts ORDER BY colour")
    assert [colour for (colour,) in in_order] == sorted(colours, key=str.encode)
    assert read(db, "SELECT colour FROM counts WHERE colour >= 'a/' AND colour < 'a0'") == [
        ("a/b",)
    ]


def test_only_the_ascii_letters_of_a_column_are_lowered(db):
    count(db, ("ÉLAN", 1))
    assert read(db, "SELECT lower(colour) FROM counts") == [("Élan",)]


def test_text_with_a_nul_in_it_matches_nothing(db):
    count(db, ("red", 1))
    assert read(db, "SELECT amount FROM counts WHERE colour = ?", "red\0") == []


def test_a_scan_allows_other_queries_and_scans_meanwhile(db):
    count(db, *((f"{n:05}", n) for n in range(4_500)))
    everything, seen = "SELECT amount FROM counts ORDER BY colour", []
    with db.reading():
        assert next(db.scan(everything)) == (0,)
        for (amount,), twin in zip(db.scan(everything), db.scan(everything), strict=True):
            seen.append(amount)
            assert twin == (amount,)
            if amount % 1_000 == 0:
                assert db.rows("SELECT count(*) FROM counts") == [(4_500,)]
    assert seen == list(range(4_500))


def test_a_writer_sees_its_own_changes_and_a_failed_write_leaves_none(db):
    def fail():
        with db.writing():
            db.run(COUNTS.add(), [("red", 1)])
            assert db.rows(COUNTS.select()) == [("red", 1)]
            db.run(COUNTS.add(), [("blue", 1)])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    count(db, ("green", 1))
    assert read(db, COUNTS.select()) == [("green", 1)]


def test_a_reader_keeps_one_view_and_holds_up_no_writer(db, other):
    count(db, ("red", 1))
    with db.reading():
        log.head(db)
        count(other, ("red", 1))
        assert db.rows(COUNTS.select()) == [("red", 1)]
    assert read(db, COUNTS.select()) == [("red", 2)]


def test_another_process_reads_through_a_handle(db, monkeypatch):
    count(db, ("red", 1))
    monkeypatch.setattr(workers, "wanted_for", lambda records: 1)
    with workers.WorkerPool(1) as pool:
        assert list(pool.map(counts_through, [(db.handle(),)])) == [[("red", 1)]]
    assert PASSWORD not in repr(db.handle())


def test_a_worker_connects_once_for_all_its_jobs(db, monkeypatch):
    monkeypatch.setattr(workers, "wanted_for", lambda records: 1)
    with workers.WorkerPool(1) as pool:
        list(pool.map(workers.Connected(setattr, db), [("name", "the worker's own")]))
        assert list(pool.map(workers.Connected(getattr, db), [("name",)])) == ["the worker's own"]
    assert db.name != "the worker's own"


def test_a_database_that_is_private_or_not_yet_committed_has_no_handle(location):
    with create_database(location) as new, closing(scratch_database()) as scratch:
        assert (new.handle(), scratch.handle()) == (None, None)


def test_a_second_writer_waits_and_then_gives_up_by_name(db, other, monkeypatch):
    monkeypatch.setattr(lock, "PATIENCE", 0.1)
    with db.writing(), refused("ledger_busy"):
        count(other, ("red", 1))
    count(other, ("red", 1))
    assert read(db, COUNTS.select()) == [("red", 1)]


def test_a_table_that_is_missing_or_altered_is_known_and_made_anew(db):
    for damage in ("DROP TABLE counts", "ALTER TABLE counts RENAME COLUMN amount TO total"):
        with db.writing():
            db.run(damage, [()])
            assert not db.has(COUNTS)
        with refused("ledger_damaged"):
            read(db, COUNTS.select())
        with db.writing():
            db.recreate(COUNTS)
            assert db.has(COUNTS)
        count(db, ("red", 1))
        assert read(db, COUNTS.select()) == [("red", 1)]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE events SET version = 2",
        "DELETE FROM events",
        "INSERT INTO events SELECT 3, 'gap', 1, body, hash FROM events",
        "INSERT INTO events SELECT 0, 'before', 1, body, hash FROM events",
        "INSERT INTO events SELECT 2, stream, version, body, hash FROM events",
    ],
)
def test_the_log_takes_nothing_but_its_next_record(db, change):
    before = read(db, log.EVENTS.select())
    with pytest.raises(Unusable), db.writing():
        db.run(change, [()])
    with db.reading():
        assert db.rows(log.EVENTS.select()) == before
        assert db.missing_guards() == []


def test_the_stored_bytes_are_the_ones_that_were_hashed(ledger, db):
    reason = 'Zoë said "no" \\ 😀 \u2028 100% ?'
    ledger.exclude_player("ann", reason=reason)
    with db.reading():
        lines = log.lines(db, 0, log.head(db).position)
    assert all(sha256(b"\0" + body).digest() == hashed for *_, body, hashed in lines)
    assert log.decode(lines[-1][0], lines[-1][3]).event.reason == reason


def test_many_writers_leave_no_gap_and_lose_no_cent(ledger, location):
    def cashier(number):
        with Ledger.open(location, **MANAGER) as own:
            return [own.buy_in("ann", dollars(1), ref=f"{number}/{n}").position for n in range(10)]

    start = ledger.info().records
    with ThreadPoolExecutor(6) as pool:
        positions = sorted(position for each in pool.map(cashier, range(6)) for position in each)
    assert positions == list(range(start + 1, start + 61))
    assert balances(ledger)["ann"] == 1_060
    assert ledger.audit().ok


def test_a_ledger_that_fails_to_start_leaves_nothing(location):
    def fail():
        with create_database(location) as db:
            side_tables.store_name(db, "player", "ann", "Ann")
            assert side_tables.name_of(db, "player", "ann") == "Ann"
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    with refused("no_ledger"):
        open_database(location)


def test_a_ledger_is_never_started_over_another(ledger, location):
    with refused("ledger_exists"):
        Ledger.create(location)
    assert balances(ledger) == {"ann": 1_000, "bo": 1_000}


def test_of_two_that_start_a_ledger_at_once_one_is_refused(location):
    def start(_):
        try:
            return Ledger.create(location).close()
        except Exception as error:
            return error.code

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(start, range(2))) == {None, "ledger_exists"}


def test_a_removed_ledger_leaves_room_for_the_next(location):
    for _ in range(2):
        Ledger.create(location, demo=True).close()
        remove_database(location)
        with refused("no_ledger"):
            open_database(location)
