"""Evidence files to tamper with: as an outsider can, and as the house can, which has the key."""

import json
from pathlib import Path

import reddog_ledger
from reddog_ledger import Ledger
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.proof.notes import sign, sign_checkpoint, to_base64
from reddog_ledger.proof.seals import contents_text
from reddog_ledger.store.keys import read_key
from tests.proof import naive
from tests.support import deal_a_spread, dollars


def raised_hand(ledger):
    """A seeded hand at T2 with a cut, in which ann raised and bo did not."""
    while True:
        ledger.antes("T2", {"ann": dollars(10), "bo": dollars(5)})
        if ledger.deal("T2", cut="lucky 7").status == "dealt":
            ledger.raise_bet("T2", "ann")
            return ledger.draw("T2")


def hand_in_play(ledger):
    return deal_a_spread(ledger).hand


def document(ledger, hand, since=None):
    return ledger.evidence(hand, since=since).model_dump(mode="json")


def house_key():
    with Ledger.open("reddog.db") as ledger:
        return ledger.info().public_key


def verify(file, **given):
    """As a reader verifies who holds the house's key, unless `public_key` is another or None."""
    if "public_key" not in given:
        given["public_key"] = house_key()
    return reddog_ledger.verify(file, **given)


def checked(document, **options):
    Path("evidence.json").write_text(json.dumps(document))
    return verify("evidence.json", **options)


def codes(verification):
    assert verification.ok == (not verification.findings)
    return {finding.code for finding in verification.findings}


def story(verification):
    return [entry.summary for entry in verification.events]


def types(document):
    return [json.loads(proved["line"])["event"]["type"] for proved in document["records"]]


def proved(document, type):
    return document["records"][types(document).index(type)]


def change(document, type, **fields):
    """Set fields in the first event of this type. None takes one out."""
    entry = proved(document, type)
    record = json.loads(entry["line"])
    record["event"] = {k: v for k, v in (record["event"] | fields).items() if v is not None}
    entry["line"] = json.dumps(record, separators=(",", ":"))


def drop(document, *types):
    for type in types:
        document["records"].remove(proved(document, type))


def signing_key(path):
    return read_key(Path(f"{path}.signing-key"))


def sign_again(document, secret):
    """Put the lines, whatever they now say, into a made-up log, and sign that."""
    origin, size, _ = document["checkpoint"].split("\n", 2)
    positions = [json.loads(entry["line"])["position"] for entry in document["records"]]
    lines = {p: entry["line"] for p, entry in zip(positions, document["records"], strict=True)}
    leaves = tuple(leaf_hash(lines.get(p, "").encode()) for p in range(1, int(size) + 1))
    for position, entry in zip(positions, document["records"], strict=True):
        entry["proof"] = [to_base64(each) for each in naive.path(position - 1, leaves)]
    root = naive.root(leaves)
    document["checkpoint"] = sign_checkpoint(origin, len(leaves), root, secret)
    document["contents"] = sign(contents_text(document["hand"], root, positions), origin, secret)
