"""Records what a release promises, once, on its final code: python -m tests.released.record 2"""

import gzip
import json
import os
import sys
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests.released.scenes import SHELL_SCRIPT, play_at_a_shell
from tests.released.second_scene import SECOND_SCRIPT
from tests.released.surface import surface

RECORDED = Path(__file__).resolve().parent / "recorded"
SCRIPTS = {"shell": SHELL_SCRIPT, "second-shell": SECOND_SCRIPT}


def record(folder):
    public = surface()
    public["shapes"] = {name: each for name, each in public["shapes"].items() if _is_at_home(name)}
    made = {"surface": public} | {name: _played(script) for name, script in SCRIPTS.items()}
    folder.mkdir()
    for name, value in made.items():
        packed = gzip.compress(json.dumps(value, indent=1).encode(), mtime=0)
        (folder / f"{name}.json.gz").write_bytes(packed)


def _is_at_home(path):
    """A module that only imports a shape for its own use does not promise to go on doing so."""
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name).__module__ == module


def _played(script):
    environment = {name: text for name, text in os.environ.items() if "REDDOG_" not in name}
    with (
        TemporaryDirectory() as scratch,
        chdir(scratch),
        patch.dict(os.environ, environment, clear=True),
        patch("reddog_ledger.pins._COST", 2),
    ):
        return play_at_a_shell(script)


if __name__ == "__main__":
    record(RECORDED / sys.argv[1])
