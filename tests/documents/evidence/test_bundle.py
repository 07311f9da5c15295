"""What a bundle holds. The doctored ones are in `specimens.py`."""

import json
from pathlib import Path

import pytest

from reddog_ledger import BadInput
from tests.documents.evidence.bundles import unpacked
from tests.documents.evidence.files import codes, verify
from tests.support import dollars, play, sql, unguarded

SECOND = "bundle --from 2026-03-05 --to 2026-03-05 -o b.zip"


@pytest.fixture
def days(clock, ledger):
    """4, 5 and 6 March are closed. On the 5th, the hand of the 4th is corrected."""
    for day in range(3):
        play(ledger, "5h 9c 7d", {"ann": 25})
        if day == 1:
            ledger.correct("T1-1", raises={"ann": dollars(25)}, reason="She raised")
        clock.tick(24 * 3600)
        ledger.close_day(reason="Not counted")
    return ledger


def types(lines):
    return [json.loads(line)["event"]["type"] for line in lines]


@pytest.mark.parametrize("engine", ["sqlite", "postgres"], indirect=True)
def test_a_bundle_holds_its_days_as_plain_lines_and_only_what_they_rest_on(days, reddog):
    assert "never to a patron" in reddog(SECOND)
    proofs, lines = unpacked(Path("b.zip").read_bytes())
    hand = ["HandOpened", "AntePlaced", "CardsDealt", "ThirdCardDrawn", "Settled"]
    assert types(lines) == ["DayClosed", *hand, "HandCorrected", "DayClosed"]
    assert types(each["line"] for each in proofs["records"]) == [
        "LedgerOpened",
        "TableOpened",
        *hand,
    ]
    days.export("all.jsonl")
    assert "\n".join(lines) in Path("all.jsonl").read_text(encoding="utf-8")
    said = reddog(f"verify b.zip --public-key {days.info().public_key}")
    assert said.splitlines()[1].startswith("The bundle of 2026-03-05 verified.")
    [checked] = verify("b.zip", public_key=days.info().public_key).days
    figures = [checked.totals[name] for name in ("hands", "win", "prior_day_win", "bankrolls")]
    assert figures == [1, dollars(-50), dollars(-50), dollars(2_150)]


def test_only_closed_days_are_bundled_and_a_refusal_writes_nothing(days, reddog):
    for days_asked, refusal in (
        ("--from 2026-03-05 --to 2026-03-07 -o b.zip", (3, "day_not_closed")),
        ("--from 2026-02-01 --to 2026-02-28 -o b.zip", (3, "day_not_closed")),
        ("--from 2026-03-06 --to 2026-03-05 -o b.zip", (2, "bad_day")),
        ("--from 2026-03-05 --to 2026-03-05 -o b.tar", (2, "bad_format")),
    ):
        assert reddog.refusal(f"bundle {days_asked}") == refusal
    assert not list(Path().glob("*b.[zt]*"))
    month = reddog.json("bundle --from 2026-03-01 --to 2026-03-06 -o b.zip")
    assert (month["ok"], month["first_day"]) == (True, "2026-03-04")


@pytest.mark.parametrize("limit", ["PACKED_MEGABYTES", "UNPACKED_MEGABYTES"])
def test_a_bundle_past_a_limit_is_neither_written_nor_read(days, reddog, monkeypatch, limit):
    reddog(SECOND)
    monkeypatch.setattr(f"reddog_ledger.documents.bundle.{limit}", 0)
    assert reddog.refusal("verify b.zip") == (2, "file_too_large")
    assert reddog.refusal(SECOND.replace("b.zip", "c.zip")) == (3, "file_too_large")
    assert not list(Path().glob("*c.zip*"))


def test_a_bundle_is_tied_to_a_kept_checkpoint_and_outlives_a_change_of_key(days, reddog, path):
    reddog("checkpoint -o kept")
    Path(f"{path}.signing-key").unlink()
    assert "no signed list" in reddog.json(SECOND)["warnings"][0]
    assert codes(verify("b.zip", public_key=days.info().public_key)) == {"no_contents"}
    reddog(f"key replace --reason Lost\n{SECOND} --since kept")
    checked = reddog.json(f"verify b.zip --checkpoint kept --public-key {days.info().public_key}")
    assert (checked["trust"], checked["in_earlier_checkpoint"]) == ("key", True)


def test_a_bundle_of_an_edited_log_says_so_as_it_is_written(days, reddog, path):
    with unguarded(path):
        sql(
            path,
            "UPDATE events SET body = replace(body, '2500', '2400') WHERE stream = 'hand/T1-2'",
        )
    ran = reddog.attempt(SECOND)
    assert ran.status == 1
    assert "Record" in ran.out + ran.err


def test_no_damage_to_the_zip_passes_as_other_figures_or_crashes(days, reddog):
    reddog(SECOND)
    sound, expected, refusals = Path("b.zip").read_bytes(), verify("b.zip").days, 0
    for at in [*range(60), *range(60, len(sound), 97), *range(len(sound) - 140, len(sound))]:
        Path("b.zip").write_bytes(sound[:at] + bytes([sound[at] ^ 0x81]) + sound[at + 1 :])
        try:
            assert verify("b.zip").days in (expected, ())
        except BadInput:
            refusals += 1
    assert expected
    assert refusals > 100
