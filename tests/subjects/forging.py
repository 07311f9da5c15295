"""A small sound ledger, and a forger who adds records to it and works the chain out again."""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from reddog_ledger import Ledger
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.state import streams
from reddog_ledger.subjects import catalogue
from reddog_ledger.values import clock
from tests.support import play, rewrite, sql

NOW, TODAY, DAY = datetime(2026, 3, 4, 21, tzinfo=UTC), date(2026, 3, 4), timedelta(days=1)
BUY_IN, T1, SEEDED, CLOSED, BETTING, DEALT, TIP = 6, 9, 10, 11, 13, 14, 15
"""Positions in the sound ledger. Each of the middle five is that of a table's opening."""
NEXT = 34
"""The position of the first record that is forged, where there is no staff."""
STAFF = {"mia": "manager", "sue": "supervisor", "dee": "dealer", "cal": "cashier"}
STAFF |= {"aud": "auditor", "old": "supervisor"}


def write_sound_ledgers(folder):
    """`open.db`, and `staffed.db`, which goes on to add STAFF and to disable `old`. Each has a twin
    in format 2, such as `open-2.db`.

    Yesterday is closed. ann holds 100.00, bo nothing, and xi is excluded. T1 has settled T1-1, T2
    is seeded, T3 is closed, T4-1 has ann's ante, and T5-1 shows 5h 9c to di, who holds 100.00,
    and to bo. D1 is resolved, D2 is open, and the tip is reversed.
    """
    path = folder / "staffed.db"
    with clock.pretend(NOW - DAY):
        Ledger.create(path, timezone="America/Chicago", by="pit").close()
    with patch("reddog_ledger.service.sign_in._COST", 2), clock.pretend(NOW):
        with Ledger.open(path, by="pit") as ledger:
            _play(ledger)
        sql(path, "VACUUM INTO ?", str(folder / "open.db"))
        with Ledger.open(path, by="pit") as ledger:
            for staff, role in STAFF.items():
                ledger.add_staff(staff, role=role, pin="1234")
                ledger.sign_in("mia", "1234")
            ledger.change_staff("old", active=False)
    for name in "open", "staffed":
        _in_format_2(folder / f"{name}.db", folder / f"{name}-2.db")


def sound_ledger(staffed, format):
    return f"{'staffed' if staffed else 'open'}{'-2' if format == 2 else ''}.db"


def _in_format_2(sound, twin):
    sql(sound, "VACUUM INTO ?", str(twin))
    rewrite(twin, lambda records: records[0]["event"].update(format=2))
    sql(twin, "DELETE FROM checkpoints")
    with Ledger.open(twin) as ledger:
        ledger.rebuild()


def _play(ledger):
    ledger.close_day()
    for player in ("ann", "bo", "xi"):
        ledger.add_player(player)
    ledger.buy_in("ann", 110_00, ref="slip 1")
    ledger.buy_in("xi", 100_00)
    ledger.exclude_player("xi", reason="asked to be")
    ledger.open_table("T1", cards="physical", tray=5_000_00)
    ledger.open_table("T2")
    ledger.open_table("T3", cards="physical", tray=5_000_00)
    ledger.close_table("T3", tray=5_000_00)
    ledger.open_table("T4", cards="physical")
    ledger.open_table("T5", cards="physical")
    ledger.reverse(ledger.tip("T1", "ann", 1_00).position, reason="meant for T2")
    play(ledger, "5h 9c Kd", {"ann": 5})
    ledger.ante("T4", "ann", 5_00)
    ledger.buy_in("bo", 5_00)
    ledger.add_player("di")
    ledger.buy_in("di", 105_00)
    play(ledger, "5h 9c", {"di": 5, "bo": 5}, table="T5")
    for _ in range(2):
        ledger.open_dispute("T1-1", "ann", 5_00, claim="underpaid")
    ledger.resolve_dispute("D1", "denied", reason="the tape agrees")


def rec(event, stream=None, **envelope):
    """A record to forge. What is not given is filled in as a write would fill it in."""
    return {"event": event, "stream": stream or _stream_of(event), **envelope}


def forge(sound: Path, path: Path, records):
    """Copy the sound ledger, append the records, and give the position of the last."""
    shutil.copy(sound, path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        stored = db.execute("SELECT position, stream, hash FROM events ORDER BY 1").fetchall()
        versions, (position, _, link) = Counter(row[1] for row in stored), stored[-1]
        for given in records:
            record = _filled_in(given, position + 1, versions[given["stream"]] + 1, link)
            respell = record.pop("respell", str)
            body = respell(json.dumps(record, default=_plain, separators=(",", ":")))
            position, link = position + 1, leaf_hash(body.encode())
            versions[record["stream"]] = record["version"]
            row = position, record["stream"], record["version"], body, link
            db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?)", row)
    return position


def _filled_in(given, position, version, link):
    signed = {"verified": True} if given.get("by") in STAFF else {}
    usual = {"position": position, "version": version, "prev": link.hex(), "by": "pit"}
    return usual | {"at": NOW, "day": TODAY} | signed | given


def _plain(value):
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    return value.isoformat()


def _stream_of(event):
    """A hand's or a dispute's event does not say which it belongs to, so `rec` must be told."""
    names = [getattr(event, field, None) for field in ("player", "staff", "table", "kind")]
    keys = [str(name).lower() for name in (*names, getattr(event, "position", None))]
    kinds = "player", "bankroll", "staff", "table", "tray", "seats", "slips", "reversal"
    kinds += ("filings",)
    likely = [f"{kind}/{key}" for kind in kinds for key in keys]
    likely += streams.HOUSE, streams.DAYS, streams.IMPORTS, streams.FINDINGS
    return next(stream for stream in likely if catalogue.RULES[type(event)].belongs(event, stream))
