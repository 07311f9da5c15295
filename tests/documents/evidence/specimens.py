"""One set of sound and doctored files, for `verify` and for the browser alike."""

import gzip
import json
import re
from copy import deepcopy
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from zipfile import ZIP_BZIP2, ZIP_STORED

from reddog_ledger import Approver, Ledger, verify
from reddog_ledger.values import clock
from tests.documents.evidence import files
from tests.documents.evidence.bundles import files_of, forged, packed, unpacked, zipped
from tests.documents.evidence.files import change, document, drop, proved, sign_again
from tests.faults.scene import OPENING, set_the_scene
from tests.service.witnesses.witness import key_line, running
from tests.support import ROOT, events_of, play, sql

DAYS = [OPENING.date() + timedelta(days=n) for n in range(3)]
MARKUP = "<img src=x onerror=alert(1)></script> Zoe\u0308"
SUE = Approver("sue", "2222")
APPROVED = {"reason": MARKUP, "approver": SUE}
RELEASED = ROOT / "tests/fixtures/format-1/evidence.json"


class Specimen(NamedTuple):
    content: bytes
    given: dict
    expected: str
    """The level of trust if it passes, and else a code of its findings or of its refusal."""


class House:
    """Three closed days with every kind of event, and a fourth with a hand in play."""

    def __init__(self, folder):
        self.folder, self.path = folder, set_the_scene(folder)
        with Ledger.open(self.path) as ledger, running() as witness:
            self.key, self.witness = ledger.info().public_key, witness.key
            witness.trust(self.key)
            with clock.pretend(OPENING + timedelta(days=1, hours=1)):
                ledger.sign_in("mia", "1111")
                ledger.ante("T1", "ann", 5_00)
            with clock.pretend(OPENING + timedelta(days=2)):
                self.kept = ledger.checkpoint().checkpoint
                self._third_day(ledger)
            with clock.pretend(OPENING + timedelta(days=3)):
                ledger.count_tray("T1", 6_000_00, approver=SUE)
                ledger.drop("T1", 20_00, day=DAYS[2], approver=SUE)
                ledger.count_tray("T2", 90_00, approver=SUE)
                ledger.drop("T2", 0, day=DAYS[2], approver=SUE)
                ledger.close_day(DAYS[2], reason="A drawer or a dispute may be open")
                ledger.add_witness(witness.url, key=witness.key)
                ledger.send_checkpoint()
                self.hands["in play"] = files.hand_in_play(ledger)
                ledger.correct(self.hands["trips"], antes={"ann": 10_00}, owed="all", **APPROVED)
                self._write(ledger)
        self.secret = files.signing_key(self.path)
        lines = sql(self.path, "SELECT body FROM events ORDER BY position")
        self.records = [json.loads(line) for (line,) in lines]

    def _third_day(self, ledger):
        ledger.deal("T1", ["Qs", "Kd"])
        ledger.count_tray("T1", 5_600_00, approver=SUE)
        ledger.drop("T1", 45_00, day=DAYS[1], approver=SUE)
        ledger.close_day(DAYS[1], reason="Some counts are missing")
        ledger.void("T1-1", from_tray="T1", **APPROVED)
        ledger.adjust("bo", 3_00, from_tray="T1", **APPROVED)
        ledger.reverse(4, **APPROVED)
        ledger.close_drawer("W1", cash=1_020_00, chips=980_00, approver=SUE)
        ledger.open_drawer("W1", cash=1_020_00, chips=10_000_00, approver=SUE)
        ledger.buy_in("ann", 5_000_00)
        ledger.buy_in("bo", 2_000_00)
        ledger.reverse(ledger.fill("T1", 5_00, approver=SUE).position, **APPROVED)
        ledger.open_table("T2", tray=100_00, decks=2, approver=SUE)
        self.hands = {"void": "T1-1", "from paper": "T1-2", "void unplayed": self._voided(ledger)}
        self.hands["trips"] = play(ledger, "8c 8d 8h", {"ann": 5}).hand
        self.hands["seeded"] = files.raised_hand(ledger).hand
        ledger.correct(self.hands["seeded"], raises={"bo": 5_00}, **APPROVED)
        ledger.close_table("T2", tray=90_00, approver=SUE)
        ledger.drop("T2", 0, approver=SUE)
        ledger.open_table("T2", tray=90_00, approver=SUE)
        ledger.antes("T1", {"bo": 5_00, "ann": 10_00, "ann/2": 5_00, "ann/dealer": 1_00})
        ledger.ante("T1", "bo", 0)
        ledger.deal("T1", ["5h", "9c"])
        ledger.raise_bets("T1", {"ann": None, "ann/dealer": None})
        ledger.raise_bet("T1", "ann", 0)
        ledger.retype("T1", ["5h", "8c"], reason=MARKUP)
        self.hands["spots"] = spots = ledger.draw("T1", "7d").hand
        ledger.correct(spots, antes={"bo": 5_00}, raises={"ann/2": 5_00}, **APPROVED)
        case = ledger.open_dispute(spots, "ann", 5_00, claim=MARKUP).dispute
        ledger.resolve_dispute(case, "goodwill", pay=5_00, **APPROVED)
        ledger.mispaid(spots, "ann", 9_00, short=True, **APPROVED)
        ledger.pay("ann", 2_00)
        ledger.reverse(ledger.pay("ann", 1_00).position, **APPROVED)
        ledger.pay("ann", from_tray="T1")
        self.hands["doubts accepted"] = self._doubted(ledger)

    def _doubted(self, ledger):
        ledger.change_rules("T1", trips_pay=110, accept=["odds"])
        hand = play(ledger, "5h 9c Kd", {"bo": 5}).hand
        case = ledger.open_dispute(hand, "bo", 5_00, claim="It was a seven").dispute
        ledger.resolve_dispute(case, "goodwill", pay=6_00, accept=["repeat"], **APPROVED)
        ledger.write_dispute_file(case, self.folder / "case.html")
        return hand

    def _voided(self, ledger):
        ledger.void(hand := files.hand_in_play(ledger), **APPROVED)
        return hand

    def _write(self, ledger):
        self.evidence = {name: document(ledger, hand) for name, hand in self.hands.items()}
        self.since = document(ledger, self.hands["seeded"], since=self.kept)
        ledger.write_evidence(self.hands["spots"], self.folder / "e.html")
        [marked] = (case for case in ledger.disputes().disputes if case.claim == MARKUP)
        ledger.write_dispute_file(marked.dispute, self.folder / "markup.html")
        self.page = (self.folder / "e.html").read_text(encoding="utf-8")
        self.bundles, file = {}, self.folder / "b.zip"
        for first, last in (0, 0), (1, 1), (2, 2), (0, 2):
            assert ledger.write_bundle(DAYS[first], DAYS[last], file).ok
            self.bundles[first, last] = file.read_bytes()


def specimens(house):
    found = {}
    for name, content, expected, *given in [*_evidence(house), *_pages(house), *_bundles(house)]:
        text = json.dumps(content) if isinstance(content, dict) else content
        raw = text.encode() if isinstance(text, str) else text
        found[name] = Specimen(raw, {"public_key": house.key} | dict(*given), expected)
    return found


def _edited(original, edit, *arguments, **fields):
    edit(copy := deepcopy(original), *arguments, **fields)
    return copy


def _evidence(house):
    for name, sound in house.evidence.items():
        yield f"a hand: {name}", sound, "key"
    seeded, spots = house.evidence["seeded"], house.evidence["spots"]
    released_key = {"public_key": verify(RELEASED).public_key}
    yield "evidence of the first release", RELEASED.read_text(), "key", released_key
    yield "evidence with a byte-order mark", json.dumps(spots).encode("utf-8-sig"), "key"
    for encoding in "utf-16", "utf-16-le":
        yield f"evidence in {encoding}", json.dumps(spots).encode(encoding), "bad_encoding"
    yield "a case file", (house.folder / "case.html").read_bytes(), "key"
    yield "no key", spots, "no_key", {"public_key": None}
    yield "another house's key", spots, "wrong_key", released_key
    yield "half a key", spots, "bad_public_key", {"public_key": house.key[:-4]}
    yield "an edited payout", _edited(spots, change, "Settled", seats=[]), "not_in_log"
    yield "no correction", (cut := _edited(seeded, drop, "HandCorrected")), "missing_record"
    yield "no correction and no list", cut | {"contents": None}, "no_contents"
    yield "no retyping", _edited(spots, drop, "CardsRetyped"), "missing_record"
    yield "no rules", _edited(spots, drop, "TableOpened"), "wrong_rules"
    yield "no opening", _edited(spots, drop, "LedgerOpened"), "missing_record"
    yield "no new key", _edited(spots, drop, "SigningKeyReplaced"), "bad_signature"
    yield "another hand's list", spots | {"contents": seeded["contents"]}, "missing_record"
    yield "a forged list", spots | {"contents": "x" + spots["contents"]}, "bad_signature"
    for name, record in ("twice", spots), ("of another hand", seeded):
        more = [*spots["records"], proved(record, "Settled")]
        yield f"a record {name}", spots | {"records": more}, "foreign_record"
    yield "an unknown event", json.dumps(spots).replace("Raised", "Won"), "unreadable_record"
    yield "an unknown key", spots | {"note": "Paid"}, "bad_evidence"
    yield "a key twice", json.dumps(spots)[:-1] + ', "since": null}', "bad_evidence"
    yield "a later format", spots | {"format": "reddog-evidence/2"}, "newer_format"
    yield "prose", "Dear sir", "bad_evidence"
    commitment = json.loads(proved(seeded, "HandOpened")["line"])["event"]["commitment"]
    yield "the commitment seen", seeded, "key", {"commitment": commitment.upper()}
    yield "another commitment", seeded, "wrong_commitment", {"commitment": "0" * 64}
    kept = {"checkpoint": house.kept}
    yield "a kept checkpoint", house.since, "key", kept
    yield "no proof from it", seeded, "no_consistency_proof", kept
    short = house.since["since"] | {"proof": house.since["since"]["proof"][1:]}
    yield "a short proof from it", house.since | {"since": short}, "checkpoint_mismatch", kept
    yield from _witnessed(house)


def _witnessed(house):
    spots, witness = house.evidence["spots"], {"witnesses": [house.witness]}
    yield "a witnessed hand", spots, "witnessed", witness
    yield "a witness and no key", spots, "no_key", witness | {"public_key": None}
    yield "a second witness", spots, "not_witnessed", {"witnesses": [house.witness, key_line("w")]}
    yield "the house as a witness", spots, "bad_witness_key", {"witnesses": [house.key]}
    yield "no cosignature", spots | {"cosigned": []}, "not_witnessed", witness
    late = house.evidence["trips"] | {"cosigned": spots["cosigned"]}
    yield "a correction after the cosignature", late, "not_witnessed", witness
    [cosigned] = spots["cosigned"]
    note, _, encoded = cosigned["checkpoint"].rpartition(" ")
    earlier = f"{note} {encoded[:11]}A{encoded[12:]}"
    for name, edit, code in (
        ("an earlier time", {"checkpoint": earlier}, "not_witnessed"),
        ("another log", {"proof": cosigned["proof"][1:]}, "checkpoint_mismatch"),
    ):
        yield f"a cosignature of {name}", spots | {"cosigned": [cosigned | edit]}, code, witness


def _pages(house):
    page, released_key = house.page, {"public_key": verify(RELEASED).public_key}
    yield "a page", page, "witnessed", {"witnesses": [house.witness]}
    yield "a page from Windows", page.replace("\n", "\r\n").encode("utf-8-sig"), "key"
    yield "an edited page", page.replace("+40.00", "+4.00"), "page_changed"
    yield "no seal", re.sub("<!--.*\n", "", page), "page_changed"
    yield "an unsigned seal", re.sub(r" \S+ -->", " -->", page), "page_changed"
    yield "two pages", page * 2, "bad_evidence"
    older = f'<p>Any words<pre id="reddog-evidence">{RELEASED.read_text()}</pre>'
    yield "an older page", older, "unchecked_page", released_key


def _bundles(house):
    lines = (json.loads(each["line"])["event"] for each in house.evidence["seeded"]["records"])
    [short] = ({"commitment": event["commitment"][:12]} for event in lines if "commitment" in event)
    yield "a bundle, with the digits that a display shows", house.bundles[0, 2], "key", short
    for (first, last), sound in house.bundles.items():
        yield f"days {first} to {last}", sound, "witnessed", {"witnesses": [house.witness]}
    sound = house.bundles[2, 2]
    proofs, lines = unpacked(sound)
    parts = files_of(proofs, lines)
    resaved = {f"b/{name}": "\ufeff" + text.replace("\n", "\r\n") for name, text in parts.items()}
    yield (
        "packed again",
        zipped({"b/": "", "c\\": "", "__MACOSX/._b": "x"} | resaved, ZIP_STORED),
        "key",
    )
    yield "a bundle and no key", sound, "no_key", {"public_key": None}
    yield "a bundle and a commitment", sound, "wrong_commitment", {"commitment": "0" * 64}
    yield "a bundle with no list", packed(proofs | {"contents": None}, lines), "no_contents"
    for name, at in ("first", 0), ("middle", 9), ("last", len(lines) - 1):
        edited = lines[at].replace('"by":"', '"by":"x')
        yield f"no {name} line", packed(proofs, lines[:at] + lines[at + 1 :]), "missing_record"
        changed = [*lines[:at], edited, *lines[at + 1 :]]
        yield f"an edited {name} line", packed(proofs, changed), "not_in_log"
    yield "a later start", packed(proofs | {"start": proofs["start"] + 1}, lines[1:]), "not_in_log"
    yield "blank lines", packed(proofs, [" ", *lines, "", ""]), "key"
    yield "only blank lines", packed(proofs, [""] * 1_000_000), "unreadable_record"
    yield "no lines", packed(proofs, []), "missing_record"
    yield "a garbled line", packed(proofs, [lines[0], "x" * 2_000_000]), "unreadable_record"
    fewer = proofs | {"records": proofs["records"][:-1]}
    yield "no earlier record", packed(fewer, lines), "missing_record"
    yield "other days", packed(proofs | {"first_day": str(DAYS[1])}, lines), "missing_record"
    yield "a covering note", zipped(parts | {"summary.txt": "All is well"}), "bad_bundle"
    yield "no proofs", zipped({"records.jsonl": lines[0]}), "bad_bundle"
    yield "bzip2", zipped(parts, ZIP_BZIP2), "bad_bundle"
    yield "half a bundle", sound[: len(sound) // 2], "bad_bundle"
    yield "huge proofs", zipped(parts | {"bundle.json": " " * 20_000_001}), "file_too_large"
    yield from _forged_bundles(house, proofs)
    yield from _released_days(house.folder)


def _released_days(folder):
    """The first release's closes do not say where the next day begins."""
    log = gzip.decompress((ROOT / "tests/fixtures/format-1/odd-ledger.jsonl.gz").read_bytes())
    (folder / "odd.jsonl").write_bytes(log)
    Ledger.restore(folder / "odd.jsonl", folder / "odd.db")
    with patch("reddog_ledger.service.sign_in._COST", 2), Ledger.open(folder / "odd.db") as ledger:
        ledger.recover_pin("cashier", "1111")
        ledger.sign_in("cashier", "1111")
        ledger.confirm_clock()
        ledger.replace_signing_key(reason="Not in the export")
        given, file = {"public_key": ledger.info().public_key}, folder / "b.zip"
        for day in re.findall(r'"DayClosed","day":"(.{10})"', log.decode()):
            ledger.write_bundle(date.fromisoformat(day), date.fromisoformat(day), file)
            yield f"{day}, closed by the first release", file.read_bytes(), "key", given


def _forged_bundles(house, proofs):
    def by_the_house(edit=None, **changes):
        records = _edited(house.records, edit) if edit else house.records
        return forged(proofs | changes, records, house.secret)

    def last(type, field, value):
        return lambda records: events_of(records[: proofs["end"]], type)[-1].update({field: value})

    def with_total(name):
        return lambda records: events_of(records, "DayClosed")[-1]["totals"].update({name: 10**9})

    def without_total(name):
        return lambda records: events_of(records, "DayClosed")[-1]["totals"].pop(name)

    yield "signed again", by_the_house(), "key"
    for name in events_of(house.records, "DayClosed")[-1]["totals"]:
        yield f"a false total: {name}", by_the_house(with_total(name)), "closed_day_changed"
        yield f"an omitted total: {name}", by_the_house(without_total(name)), "closed_day_changed"
    yield "a false buy-in", by_the_house(last("BoughtIn", "amount", 1)), "closed_day_changed"
    yield "a false card", by_the_house(last("ThirdCardDrawn", "card", "Ah")), "hand_differs"
    yield "false rules", by_the_house(last("HandOpened", "rules", 1)), "wrong_rules"
    yield "a short start", by_the_house(start=proofs["start"] + 1), "missing_record"
    yield "a long end", by_the_house(end=proofs["end"] + 1), "missing_record"
    before = [each for each in house.records if each["event"]["type"] == "DayClosed"][-2]
    yield "no close before", by_the_house(start=before["position"] + 1), "missing_record"
    fewer = [each for each in proofs["records"] if "AntePlaced" not in each["line"]]
    yield "no earlier ante", by_the_house(records=fewer), "missing_record"


def forged_hands(house):
    """Each field of each step of some hands, changed by a house that then signs the result."""
    for name in "spots", "seeded", "void unplayed":
        sound = house.evidence[name]
        for index, entry in enumerate(sound["records"]):
            record = json.loads(entry["line"])
            if not record["stream"].startswith("hand/"):
                continue
            for field, value in record["event"].items():
                for other in _other_values(field, value):
                    forgery = deepcopy(sound)
                    changed = record | {"event": record["event"] | {field: other}}
                    forgery["records"][index]["line"] = json.dumps(changed)
                    sign_again(forgery, house.secret)
                    what = f"{name}: {record['event']['type']}.{field} = {other}"
                    yield what, json.dumps(forgery | {"cosigned": []}).encode()


def _other_values(field, value):
    if field in ("seats", "before") and isinstance(value[0], dict):
        edits = ({name: value[0][name] + 100} for name in ("ante", "raised", "net"))
        return [value[::-1], value[1:], *([value[0] | edit, *value[1:]] for edit in edits)]
    if isinstance(value, bool):
        return [not value]
    return {
        "amount": [0, 150, 5_00, 200_00, 5e2],
        "replaces": [1_00],
        "player": ["bo"],
        "spot": ["2", None],
        "cards": [["5h", "6h"], ["5h", "5h"], ["2c", "Ac", "7d"]],
        "before": [["2c", "9c"]],
        "card": ["5h"],
        "cut": [None, "lucky 8"],
        "outcome": ["push"],
        "seed": [None, "0" * 64],
        "commitment": [None, "0" * 64],
        "rules": [1],
    }.get(field, [])


def saved(content, name="specimen"):
    Path(name).write_bytes(content)
    return name
