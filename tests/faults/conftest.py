import shutil
from unittest.mock import patch

import pytest

from reddog_ledger import Ledger
from tests.faults.scene import PINS, set_the_scene
from tests.support import Shell


@pytest.fixture(scope="session")
def _stage(tmp_path_factory):
    path = set_the_scene(tmp_path_factory.mktemp("scene"))
    with (
        patch("reddog_ledger.service.sign_in._COST", 2),
        Ledger.open(path, by="mia", pin="1111") as ledger,
    ):
        ledger.confirm_clock()
    return path.parent


@pytest.fixture
def house(_stage, tmp_path, monkeypatch):
    """The path of a copy of the scene, in a folder of its own, with its manager signed in."""
    path = shutil.copytree(_stage, tmp_path / "house") / "reddog.db"
    for sheet in path.parent.glob("*.csv"):
        sheet.rename(tmp_path / sheet.name)
    for name, value in (PINS | {"REDDOG_DB": str(path)}).items():
        monkeypatch.setenv(name, value)
    return path


@pytest.fixture
def shell(house):
    return Shell()
