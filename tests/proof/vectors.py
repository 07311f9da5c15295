"""Public test data, which is kept beside the project and not in it."""

import json

import pytest

from tests.support import ROOT


def vectors(name):
    file = ROOT.parent / "shared" / "vectors" / f"{name}.json"
    if not file.exists():
        pytest.skip(f"needs the public vectors {name}.json")
    return json.loads(file.read_text(encoding="utf-8"))
