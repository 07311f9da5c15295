"""A key file that is missing, another ledger's, or damaged."""

from datetime import timedelta
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from tests.support import deal_a_spread, dollars, refused


@pytest.fixture(params=["missing", "another's", "cut short", "binary", "a folder", "a dead link"])
def spoil(request, ledger, tmp_path):
    """Spoils a key, and gives its path and whether it still looks like a key, or like none."""

    def spoil(purpose):
        key = Path(f"{ledger.info().ledger}.{purpose}-key")
        secret = key.rename(tmp_path / "safe").read_bytes()
        match request.param:
            case "another's":
                Ledger.create(tmp_path / "other.db").close()
                Path(f"{tmp_path}/other.db.{purpose}-key").rename(key)
            case "cut short":
                key.write_bytes(secret[:-9])
            case "binary":
                key.write_bytes(b"\xff\0" * 9_999)
            case "a folder":
                key.mkdir()
            case "a dead link":
                key.symlink_to("nowhere")
        if key.exists():
            key.chmod(0o600)  # or it would be refused for its mode, whatever it holds
        lost = request.param in ("missing", "another's", "a dead link")
        return key, f"{purpose}_key_lost" if lost else "bad_key_file"

    return spoil


def put_back(key):
    key.rmdir() if key.is_dir() else key.unlink(missing_ok=True)
    (key.parent / "safe").rename(key)


def test_a_hand_waits_for_its_dealing_key_while_other_tables_play_on(ledger, spoil):
    deal_a_spread(ledger)
    key, code = spoil("dealing")
    with refused(code, match=key.name):
        ledger.draw("T2")
    ledger.ante("T1", "bo", dollars(5))
    put_back(key)
    assert ledger.draw("T2").seed
    assert ledger.audit().ok


def test_without_its_signing_key_the_house_plays_on_but_signs_nothing(clock, ledger, spoil):
    key, code = spoil("signing")
    assert key.name in ledger.close_table("T1").warnings[0]
    ledger.close_table("T2")
    clock.tick(timedelta(days=1))
    for signing in (ledger.checkpoint, lambda: ledger.close_day(reason="not counted")):
        with refused(code, match=key.name):
            signing()
    assert ledger.audit().checkpoints == 0
    put_back(key)
    assert ledger.close_day(reason="not counted").checkpoint


def test_a_hand_whose_key_is_lost_for_good_is_voided_and_play_goes_on(ledger, path):
    hand = deal_a_spread(ledger).hand
    Path(f"{path}.dealing-key").unlink()
    assert ledger.void(hand, reason="key lost").seed is None
    deal_a_spread(ledger)
    assert ledger.draw("T2").seed
    assert (ledger.audit().ok, ledger.audit().unrevealed) == (True, (hand,))
