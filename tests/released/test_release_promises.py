"""A program or a ledger from any release keeps working.

The files in `recorded/` came from the releases and are never made again. If a test here fails, the
code is at fault. Fields, names and flags may be added, so only the recorded ones are compared.
"""

import gzip
import json

import pytest

from tests.released.record import RECORDED, SCRIPTS
from tests.released.scenes import play_at_a_shell, play_through_the_api
from tests.released.surface import surface


def differences(released, now, path=""):
    """Yield each place where `now` has lost or changed something that was released."""
    if isinstance(released, dict) and isinstance(now, dict):
        for key, value in released.items():
            yield from differences(value, now.get(key, "<missing>"), f"{path}/{key}")
    elif isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        for index, pair in enumerate(zip(released, now, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif released != now:
        yield f"{path}: was {released!r}, is {now!r}"


def recordings(name):
    """What each release that has this recording gave, by the release's number."""
    found = sorted(RECORDED.glob(f"*/{name}.json.gz"))
    return {file.parent.name: json.loads(gzip.decompress(file.read_bytes())) for file in found}


@pytest.mark.parametrize("name", [name for name in SCRIPTS if recordings(name)])
def test_each_command_gives_the_released_json_exit_status_and_ref_digest(name):
    now, changed = play_at_a_shell(SCRIPTS[name]), []
    for number, released in recordings(name).items():
        changed += differences(released["refs"], now["refs"], f"{number}: refs")
        for was, answer in zip(released["answers"], now["answers"], strict=True):
            changed += differences(was, answer, f"{number}: {was['line']} ")
    assert not changed, "\n".join(changed)


def test_each_method_gives_the_released_ref_digest():
    changed = list(differences(recordings("api")["1"], play_through_the_api()))
    assert not changed, "\n".join(changed)


@pytest.mark.parametrize("number", recordings("surface"))
def test_the_public_surface_only_grows(number):
    released, now = recordings("surface")[number], surface()
    changed = list(differences(released, now))
    for part, names in released.items():
        for name in names.keys() & now[part].keys():
            was, has = (each[name].get("parameters", {}) for each in (names, now[part]))
            added = has.keys() - was.keys()
            changed += [f"{name} now requires {each}" for each in added if "required" in has[each]]
    assert not changed, "\n".join(changed)
