"""A day or a month closes only on a log that agrees with its checkpoints, and is then signed."""

from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.proof.notes import parse_checkpoint, sign_checkpoint
from reddog_ledger.service.context import Audits
from tests.projections.test_checkpoints import edit_in_place, grow_to
from tests.support import refused, rewrite, sql, unguarded

ANTE_OF_A_CLOSED_DAY, ANTE_OF_AN_OPEN_DAY = 20, 310
CLOSES = {
    "day": lambda ledger, **options: ledger.close_day(reason="Not counted", **options),
    "days": lambda ledger, **options: ledger.close_day(
        through=date(2026, 4, 2), reason="Not counted", **options
    ),
    "month": lambda ledger, **options: ledger.close_month(
        "2026-03", accept=["uncounted"], **options
    ),
}
every_close = pytest.mark.parametrize("close", CLOSES.values(), ids=list(CLOSES))


@pytest.fixture
def due(clock, ledger):
    """March's days are closed at 300 records. Two of April's are over, and are signed at 320."""
    grow_to(ledger, 270)
    ledger.checkpoint()
    clock.move_to(datetime(2026, 4, 1, 21, tzinfo=UTC))
    ledger.confirm_clock()
    assert ledger.close_day(through=date(2026, 3, 31), reason="Not counted").position == 300
    grow_to(ledger, 320)
    ledger.checkpoint()
    clock.move_to(datetime(2026, 4, 3, 21, tzinfo=UTC))
    return ledger


def stored(path):
    tables = sql(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return {name: sql(path, f"SELECT * FROM {name}") for (name,) in tables}


def rechain(position):
    return lambda path: rewrite(path, lambda log: log[position - 1].update(by="supervisor"))


def edit_with_its_hash(path, position):
    edit_in_place(path, position)
    [(body,)] = sql(path, "SELECT body FROM events WHERE position = ?", position)
    with unguarded(path):
        sql(
            path,
            "UPDATE events SET hash = ? WHERE position = ?",
            leaf_hash(body.encode()),
            position,
        )


def delete(path, where):
    with unguarded(path):
        sql(path, f"DELETE FROM events WHERE {where}")


def replace_note(path, change, size=320):
    [(note,)] = sql(path, "SELECT note FROM checkpoints WHERE size = ?", size)
    sql(path, "UPDATE checkpoints SET note = ? WHERE size = ?", change(note), size)


def by_another_key(note):
    signed = parse_checkpoint(note)
    return sign_checkpoint(signed.origin, signed.size, signed.root, bytes(32))


def of_another_ledger(_):
    with Ledger.create("other.db") as other:
        return other.checkpoint().checkpoint


def rebuilt_after(damage):
    """With the projections made to agree, only the checkpoints are left to object."""

    def both(path):
        damage(path)
        with Ledger.open(path) as ledger:
            ledger.rebuild()

    return both


def key_file(path):
    return Path(f"{path}.signing-key")


DISAGREEMENTS = {
    "a closed day is rewritten": rechain(ANTE_OF_A_CLOSED_DAY),
    "a closed day is rewritten and rebuilt": rebuilt_after(rechain(ANTE_OF_A_CLOSED_DAY)),
    "an open day is rewritten and rebuilt": rebuilt_after(rechain(ANTE_OF_AN_OPEN_DAY)),
    "the last record is rewritten": rechain(320),
    "the last record is cut off": rebuilt_after(lambda path: delete(path, "position = 320")),
    "a whole day is cut off": rebuilt_after(lambda path: delete(path, "position > 300")),
    "a record is edited": lambda path: edit_in_place(path, ANTE_OF_AN_OPEN_DAY),
    "a record is edited with its hash": lambda path: edit_with_its_hash(path, ANTE_OF_AN_OPEN_DAY),
    "a record is missing": lambda path: delete(path, f"position = {ANTE_OF_AN_OPEN_DAY}"),
    "a stored subtree is wrong": lambda path: sql(path, "UPDATE subtrees SET hash = zeroblob(32)"),
    "the checkpoint is garbled": lambda path: replace_note(path, lambda note: note[:40]),
    "the checkpoint is empty": lambda path: replace_note(path, lambda _: ""),
    "the checkpoint is by another key": lambda path: replace_note(path, by_another_key),
    "the checkpoint is another ledger's": lambda path: replace_note(path, of_another_ledger),
    "the last close's is by another key": lambda path: replace_note(path, by_another_key, 300),
}
CANNOT_SIGN = {
    "the key is missing": (lambda path: key_file(path).unlink(), "signing_key_lost"),
    "the key is another's": (lambda path: key_file(path).write_text("00" * 32), "signing_key_lost"),
    "the key is garbled": (lambda path: key_file(path).write_text("x"), "bad_key_file"),
    "everyone can read the key": (lambda path: key_file(path).chmod(0o644), "bad_key_file"),
}


@every_close
def test_each_close_goes_through_on_the_sound_ledger_and_is_signed(due, close):
    closed = close(due)
    assert parse_checkpoint(closed.checkpoint).size == closed.position


@every_close
@pytest.mark.parametrize("how", DISAGREEMENTS)
def test_nothing_closes_if(due, path, close, how):
    DISAGREEMENTS[how](path)
    before = stored(path)
    with refused("audit_failed"):
        close(due)
    assert stored(path) == before


@every_close
@pytest.mark.parametrize("how", CANNOT_SIGN)
def test_nothing_closes_unsigned_if(due, path, close, how):
    damage, code = CANNOT_SIGN[how]
    damage(path)
    before = stored(path)
    with refused(code):
        close(due)
    assert stored(path) == before


@every_close
@pytest.mark.parametrize("engine", ["sqlite", "served"], indirect=True)
@pytest.mark.parametrize(
    "how",
    ["an open day is rewritten and rebuilt", "the last record is cut off", "a record is edited"],
)
def test_nothing_closes_if_just_after_its_audit(due, path, monkeypatch, close, how):
    """The audit runs outside the lock, so the signing must look for itself."""
    before, run = {}, Audits.run

    def then_damage(*arguments):
        run(*arguments)
        DISAGREEMENTS[how](path)
        before.update(stored(path))

    monkeypatch.setattr(Audits, "run", then_damage)
    with refused("checkpoint_mismatch"):
        close(due)
    assert stored(path) == before
    assert due.add_player("cy").position == len(before["events"]) + 1


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda path: edit_in_place(path, ANTE_OF_A_CLOSED_DAY), id="edited"),
        pytest.param(lambda path: edit_with_its_hash(path, ANTE_OF_A_CLOSED_DAY), id="rehashed"),
        pytest.param(lambda path: delete(path, f"position = {ANTE_OF_A_CLOSED_DAY}"), id="missing"),
        pytest.param(lambda path: replace_note(path, by_another_key, 270), id="its checkpoint"),
    ],
)
def test_damage_deep_in_a_closed_day_stops_a_full_close_and_the_months(due, path, damage):
    damage(path)
    before = stored(path)
    with refused("audit_failed"):
        CLOSES["day"](due, full=True)
    with refused("audit_failed"):
        CLOSES["month"](due)
    assert stored(path) == before
