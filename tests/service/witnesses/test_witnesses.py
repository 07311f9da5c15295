import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_ledger.projections.checkpoints import cosigned_checkpoints
from reddog_ledger.proof.notes import parse_checkpoint
from tests.scenes import books_of
from tests.service.witnesses.witness import key_line, running
from tests.support import MANAGER, ROOT, refused, sql


def covering(ledger, position):
    """The size of each cosigned checkpoint that covers a position, and who cosigned it."""
    with (books := books_of(ledger)).reading():
        found = map(parse_checkpoint, cosigned_checkpoints(books, position))
        return [(each.size, [name for name, _ in each.note.signatures[1:]]) for each in found]


def grow(ledger, records=1):
    return [ledger.buy_in("ann", 1) for _ in range(records)][-1].position


def away(handler):
    handler.reply(503, "")


def only_row(answer):
    [row] = answer.witnesses
    return row


@pytest.mark.parametrize("engine", ["sqlite", "postgres"], indirect=True)
def test_a_witness_accepts_the_proof_of_each_growth(ledger, witness):
    for records in (1, 1, 5, 16, 260, 3):
        size, sent = grow(ledger, records), ledger.send_checkpoint()
        assert (sent.ok, only_row(sent).size) == (True, size)
    witness.instead = away
    assert only_row(ledger.send_checkpoint()).state == "away"
    witness.instead = None
    assert only_row(ledger.send_checkpoint()).state == "cosigning"
    assert witness.statuses == [200] * 6 + [503, 200]
    assert ledger.audit().ok


def test_a_record_is_dated_by_each_witnesss_earliest_cosignature(ledger, witness):
    with running("w2") as second:
        second.trust(ledger.info().public_key)
        first = ledger.add_witness(second.url, key=second.key).position
        ledger.send_checkpoint()
        second.instead, missed = away, grow(ledger)
        assert not ledger.send_checkpoint().ok
        second.instead, last = None, grow(ledger)
        ledger.send_checkpoint()
    ledger.remove_witness(second.url)
    both = [witness.name, "w2"]
    assert covering(ledger, 1) == [(first, both)]
    assert covering(ledger, missed) == [(missed, [witness.name]), (last, both)]
    assert covering(ledger, last + 1) == []


def test_a_cosignature_that_was_edited_in_the_database_is_not_used(ledger, witness, path):
    ledger.send_checkpoint()
    sql(path, "UPDATE cosignatures SET line = replace(line, 'AAAA', 'AAAB')")
    assert covering(ledger, 1) == []


def test_a_lost_answer_is_made_good_by_asking_from_the_size_that_the_witness_holds(ledger, witness):
    witness.instead = lambda handler: witness.add_checkpoint(handler.body)
    assert only_row(ledger.send_checkpoint()).state == "away"
    witness.instead, size = None, grow(ledger)
    assert only_row(ledger.send_checkpoint()).size == size
    assert witness.statuses == [409, 200]


def test_a_sender_that_is_overtaken_blames_no_witness(ledger, witness, location):
    def after_another(handler):
        witness.instead = None
        with Ledger.open(location, **MANAGER) as other:
            grow(other)
            other.send_checkpoint()
        handler.as_the_spec_says()

    witness.instead = after_another
    sent = ledger.send_checkpoint()
    assert (sent.ok, only_row(sent).state, witness.statuses) == (True, "cosigning", [200, 409])


def test_a_close_is_sent_after_its_commit_and_play_goes_on_meanwhile(
    clock, ledger, witness, location
):
    def after_a_sale(handler):
        with Ledger.open(location, **MANAGER) as other:
            seen.append((other.info().closed_through, other.buy_in("ann", 1).position))
        handler.as_the_spec_says()

    seen, witness.instead = [], after_a_sale
    clock.tick(timedelta(days=1))
    closed = ledger.close_day(reason="not counted")
    assert (seen, closed.warnings) == ([(closed.day, closed.position + 1)], ())
    note = f"The witness {witness.url} cosigned the close at 2026-03-05 15:00."
    assert note in ledger.daily_report(closed.day).notes


def test_a_day_closes_while_its_witness_is_away_and_the_reports_say_so(clock, ledger, witness):
    witness.instead, who = away, f"The witness {witness.url}"
    clock.tick(timedelta(days=1))
    closed = ledger.close_day(reason="not counted")
    warning = f"{who} is away, since 2026-03-05 15:00. It answers with HTTP status 503."
    today = closed.day + timedelta(days=1)
    assert closed.warnings == (warning,)
    assert warning in ledger.daily_report(today).notes
    assert f"{who} has not cosigned the close: it is away." in ledger.daily_report(closed.day).notes
    witness.instead = None
    clock.tick(timedelta(hours=1))
    ledger.send_checkpoint()
    over = f"{who} was away from 2026-03-05 15:00 to 2026-03-05 16:00."
    assert any(note.startswith(over) for note in ledger.daily_report(today).notes)


def test_a_removed_witness_is_no_longer_said_to_be_away(clock, ledger, witness):
    witness.instead = away
    ledger.send_checkpoint()
    ledger.remove_witness(witness.url)
    clock.tick(timedelta(days=1))
    assert "witness" not in str(ledger.daily_report(ledger.info().today).notes)


def test_after_a_new_key_the_witness_refuses_until_it_is_given_that_key(ledger, witness):
    ledger.send_checkpoint()
    Path(ledger.info().key_files[1]).unlink()
    grow(ledger)
    with refused("signing_key_lost"):
        ledger.send_checkpoint()
    assert only_row(ledger.witnesses()).state == "unsent"
    ledger.replace_signing_key(reason="lost")
    row = only_row(ledger.send_checkpoint())
    assert (row.state, "its signing key" in row.warning) == ("refusing", True)
    witness.trust(ledger.info().public_key)
    assert ledger.send_checkpoint().ok


def test_an_older_backup_keeps_its_cosignatures_and_is_refused_however_it_grows(ledger, witness):
    ledger.send_checkpoint()
    ledger.backup("old.backup")
    size = grow(ledger, 2)
    ledger.send_checkpoint()
    Ledger.restore("old.backup", "restored.db")
    shutil.copy(signing := ledger.info().key_files[1], signing.replace("reddog.db", "restored.db"))
    with Ledger.open("restored.db", **MANAGER) as restored:
        assert covering(restored, 1) == [(size - 2, [witness.name])]
        assert f"has cosigned {size} records" in only_row(restored.send_checkpoint()).warning
        for records in (2, 1):
            grow(restored, records)
            assert "not this log's" in only_row(restored.send_checkpoint()).warning
        assert witness.statuses[-1] == 422
        witness.latest.clear()
        assert restored.send_checkpoint().ok


def test_a_ledger_of_the_first_release_takes_a_witness(tmp_path):
    old = shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "old")
    with Ledger.open(old / "ledger.db", by="mia", pin="1111") as ledger, running() as witness:
        ledger.confirm_clock()
        ledger.replace_signing_key(reason="not kept with the ledger")
        witness.trust(ledger.info().public_key)
        ledger.add_witness(witness.url, key=witness.key)
        assert ledger.send_checkpoint().ok


def test_an_address_is_the_same_however_it_is_typed(empty):
    empty.add_witness(" HTTPS://Witness.Example/log/add-checkpoint/ ", key=key_line("w1"))
    assert only_row(empty.witnesses()).url == "https://witness.example/log"
    with refused("already_exists", "with that key"):
        empty.add_witness("https://other.example", key=key_line("w1"))
    empty.remove_witness("https://witness.example/log/")
    with refused("no_witness"):
        empty.send_checkpoint()


def test_an_address_that_is_unsafe_to_log_or_to_use_is_refused(empty):
    for url in (
        *("witness.example", "ftp://witness.example", "https://", "https://a..b", "https://[::1"),
        *("http://witness.example", "http://127.0.0.1.example", "https://witness.example:99999"),
        *("https://me:secret@witness.example", "https://witness.example/?token=secret"),
        *("https://witness.example/a\nb", "https://witness.example/" + "a" * 500),
    ):
        with refused("bad_witness_url") as caught:
            empty.add_witness(url, key=key_line("w1"))
        assert "secret" not in str(caught.value)


def test_only_a_manager_changes_the_witnesses_and_it_is_an_exception(witness, staffed):
    staffed.sign_in("supervisor", "supervisor-pin")
    with refused("not_permitted"):
        staffed.remove_witness(witness.url)
    assert "witness added" in str(staffed.exceptions_report(staffed.info().today))


def test_send_exits_with_1_and_says_why_when_a_witness_refuses(reddog, witness):
    assert "cosigning" in reddog("witness send")
    witness.trusted.clear()
    ran = reddog.attempt("witness send")
    assert (ran.status, "does not know this ledger" in " ".join(ran.out.split())) == (1, True)
    assert reddog.json("witness list")["witnesses"][0]["state"] == "refusing"
