"""Bundles to tamper with: as an outsider can, and as the house can, which has the key."""

import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from reddog_ledger.proof import merkle
from reddog_ledger.proof.notes import sign, sign_checkpoint, to_base64
from tests.proof import naive


def unpacked(bundle):
    """Its JSON, and its lines."""
    with ZipFile(BytesIO(bundle)) as archive:
        lines = archive.read("records.jsonl").decode().splitlines()
        return json.loads(archive.read("bundle.json")), lines


def zipped(files, method=ZIP_DEFLATED):
    with ZipFile(packed := BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def files_of(proofs, lines):
    return {"bundle.json": json.dumps(proofs), "records.jsonl": "".join(f"{e}\n" for e in lines)}


def packed(proofs, lines):
    return zipped(files_of(proofs, lines))


def forged(proofs, records, secret):
    """The bundle that these proofs describe, cut from a made-up log of these records."""
    lines, leaves = [], [bytes(32)]
    for record in records:
        lines.append(json.dumps(record | {"prev": leaves[-1].hex()}))
        leaves.append(merkle.leaf_hash(lines[-1].encode()))
    leaves, origin = tuple(leaves[1:]), records[0]["event"]["origin"]
    start, end, root = proofs["start"], proofs["end"], naive.root(leaves)
    outside = [json.loads(each["line"])["position"] for each in proofs["records"]]
    days = f"days {proofs['first_day']} {proofs['last_day']} records {start} {end}"
    listed = f"reddog-bundle/1\n{days}\n{to_base64(root)}\n{' '.join(map(str, outside))}\n"
    spans = merkle.run_spans(start - 1, end, len(leaves))
    signed = {
        "checkpoint": sign_checkpoint(origin, len(leaves), root, secret),
        "proof": [to_base64(naive.root(leaves[a:b])) for a, b in spans],
        "records": [
            {"line": lines[at - 1], "proof": list(map(to_base64, naive.path(at - 1, leaves)))}
            for at in outside
        ],
        "contents": sign(listed, origin, secret),
        "cosigned": [],
    }
    return packed(proofs | signed, lines[start - 1 : end])
