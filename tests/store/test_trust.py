"""A write takes refs from the log itself, and spends no funds that it cannot check."""

import pytest

from reddog_ledger import Ledger
from reddog_ledger.projections import accounts
from reddog_ledger.store import log
from tests.support import MANAGER, balances, change, dollars, play, refused

KEYS = ["a", "1", 'say "when"', "back\\slash", "é😀", "it's ?", "{}", '"ref":{"key":"a"}']
LAST = "player = 'ann' AND position = (SELECT max(position) FROM movements WHERE player = 'ann')"


def append(db, *bodies):
    with db.writing():
        for position, body in enumerate(bodies, log.head(db).position + 1):
            db.run(log.INSERT, [(position, "stray", position, body, b"")])
    return position


def test_a_ref_is_found_in_the_log_however_it_is_spelled(ledger, db):
    used = {key: ledger.buy_in("ann", 100, ref=key).position for key in KEYS}
    with db.reading():
        assert log.first_uses(db, [*KEYS, *map(str, range(2, log.PAGE))]) == used
        assert log.first_uses(db, ["A", "a "]) == log.first_uses(db, []) == {}


def test_the_first_use_of_a_ref_counts_and_a_garbled_body_has_none(db):
    twice = '{"ref":{"key":"twice"}}'
    last = append(db, '{"ref":{"key":"twi', None, '"ref"', '{"ref":[1]}', twice, twice)
    with db.reading():
        assert log.first_uses(db, ["twice", "twi"]) == {"twice": last - 1}


@pytest.mark.parametrize("then", [(), ("CREATE INDEX events_by_ref ON events (version)",)])
def test_a_ref_holds_without_its_index_which_the_audit_misses_and_a_rebuild_makes(ledger, db, then):
    first = ledger.buy_in("ann", 100, ref="once")
    change(db, "DROP INDEX events_by_ref", *then)
    assert ledger.buy_in("ann", 100, ref="once") == first
    [finding] = ledger.audit().findings
    assert (finding.code, "events_by_ref" in finding.message) == ("missing_trigger", True)
    ledger.rebuild()
    assert ledger.audit().ok


def test_checked_funds_are_the_bankroll_and_the_stakes(ledger, db):
    play(ledger, "5h 9c 2d", {"ann": 25})
    ledger.ante("T1", "ann", dollars(10))
    with db.reading():
        assert accounts.checked_funds(db, "ann") == (dollars(965), dollars(10))
        assert accounts.checked_funds(db, "nobody") == (0, 0)


RICHER = (
    f"UPDATE movements SET balance = 900000 WHERE {LAST}",
    "UPDATE balances SET balance = 900000 WHERE book = 'bankroll' AND holder = 'ann'",
)


@pytest.mark.parametrize(
    "damage",
    [
        RICHER[:1],
        RICHER[1:],
        RICHER,
        (f"DELETE FROM movements WHERE {LAST}",),
        (f"UPDATE movements SET balance = NULL WHERE {LAST}",),
        ("DELETE FROM balances",),
    ],
)
def test_a_damaged_bankroll_cannot_be_spent_until_a_rebuild(ledger, location, db, damage):
    ledger.cash_out("ann", dollars(950))
    change(db, *damage)
    # A ledger that was open remembers what the log gave, and one opened now has only the table.
    with refused("insufficient_bankroll"):
        ledger.cash_out("ann", dollars(100))
    with Ledger.open(location, **MANAGER) as fresh:
        for spend in fresh.cash_out, lambda *bet: fresh.ante("T1", *bet):
            with refused("ledger_damaged", "reddog rebuild"):
                spend("ann", dollars(100))
    ledger.rebuild()
    assert balances(ledger)["ann"] == 50


def test_a_buy_in_does_not_make_a_damaged_bankroll_sound(ledger, db):
    change(db, *RICHER)
    ledger.buy_in("ann", 100)
    with refused("ledger_damaged"):
        ledger.cash_out("ann", dollars(5_000))
