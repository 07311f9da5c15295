"""What `verify` says first: how far the file can be trusted."""

import json
import re
from pathlib import Path

import pytest

from reddog_ledger import verify
from tests.documents.evidence.files import codes, document, drop
from tests.support import ROOT, dollars, play

RELEASED = ROOT / "tests" / "fixtures" / "format-1" / "evidence.json"
SEAL = re.compile(r"<!-- reddog-page/1 .*\n")


@pytest.fixture
def key(ledger):
    play(ledger, "5h 9c 7d", {"ann": 25})
    ledger.correct("T1-1", raises={"ann": dollars(25)}, reason="She raised")
    return ledger.info().public_key


@pytest.fixture
def page(ledger, key):
    ledger.write_evidence("T1-1", "e.html")
    return Path("e.html").read_text(encoding="utf-8")


def saved(page, encoding="utf-8", newline="\n"):
    Path("e.html").write_text(page, encoding, newline=newline)
    return "e.html"


def test_a_file_signed_by_the_key_given_has_that_trust(reddog, key, page):
    said = reddog(f"verify e.html --public-key {key}").splitlines()
    assert said[0] == "Trust: key. It is signed by the key given."
    assert said[1].startswith("T1-1 verified.")


def test_any_change_to_what_a_page_shows_fails(key, page):
    for edited in (
        page.replace("+100.00", "+50.00"),
        page.replace("</style>", ".won { display: none }</style>"),
        page + "<p>Paid in full</p>",
    ):
        assert edited != page
        assert codes(verify(saved(edited), public_key=key)) == {"page_changed"}
    unsigned = SEAL.sub(lambda seal: seal[0].rsplit(" ", 2)[0] + " -->\n", page)
    for edited in SEAL.sub("", page), unsigned:
        assert codes(verify(saved(edited), public_key=key)) == {"page_changed", "unchecked_page"}


def test_a_page_with_other_line_ends_and_a_byte_order_mark_is_the_same_page(key, page):
    assert verify(saved(page + "\n\n", "utf-8-sig", "\r\n"), public_key=key).trust == "key"


def test_a_page_written_without_the_signing_key_is_not_trusted(ledger, path, key):
    ledger.checkpoint()
    Path(f"{path}.signing-key").unlink()
    ledger.write_evidence("T1-1", "e.html")
    assert codes(verify("e.html", public_key=key)) == {"unchecked_page", "no_contents"}
    edited = Path("e.html").read_text(encoding="utf-8").replace("+100.00", "+50.00")
    assert codes(verify(saved(edited), public_key=key)) == {
        "page_changed",
        "unchecked_page",
        "no_contents",
    }


def test_a_file_that_could_mislead_says_so_first_and_fails(ledger, reddog, key):
    whole = document(ledger, "T1-1")
    Path("whole.json").write_text(json.dumps(whole))
    drop(whole, "HandCorrected")
    Path("cut.json").write_text(json.dumps(whole | {"contents": None}))
    older = saved(f'<p>Any words</p><pre id="reddog-evidence">{RELEASED.read_text()}</pre>')
    for arguments, reason, code in (
        ("whole.json", "anyone could have made", "no_key"),
        (f"cut.json --public-key {key}", "could have been taken out", "no_contents"),
        (f"{older} --public-key {verify(RELEASED).public_key}", "not checked", "unchecked_page"),
    ):
        first, second, *_ = reddog.attempt(f"verify {arguments}").out.splitlines()
        assert first.startswith("Trust: none.")
        assert reason in first
        assert "verified" not in second
        ran = reddog.attempt(f"verify {arguments} --json")
        assert ran.status == 1
        assert [finding["code"] for finding in json.loads(ran.out)["findings"]] == [code]
