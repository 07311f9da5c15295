"""The house's witnesses: outsiders who cosign its checkpoints, so that it cannot rewrite them."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from reddog_ledger.proof.notes import parse_witness_key
from reddog_ledger.rules import streams
from reddog_ledger.values.text import is_loopback
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events.house import WitnessAdded, WitnessRemoved

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

MOST_WITNESSES = 16
_PLAIN_URL = re.compile(r"(?ai)https?://[\w.:\[\]-]{1,260}(/[\w.~%+=:/-]{0,400})?")


def witnesses(state: "State", until: int | None = None) -> dict[str, str]:
    """The key of each witness by its address: now, or as they stood at a position."""
    found = {}
    for record in state.stream(streams.HOUSE):
        if until is None or record.position <= until:
            if record.event.type == "WitnessAdded":
                found[record.event.url] = record.event.key
            elif record.event.type == "WitnessRemoved":
                found.pop(record.event.url, None)
    return found


def parse_url(typed: str) -> str:
    """A witness's address as it is stored, with no `/add-checkpoint` at its end."""
    if not (spelled := _spelled(typed.strip())):
        # The text is not echoed: it could hold a password.
        raise BadInput(
            "bad_witness_url",
            "That is not a witness's address.",
            "Write it like https://witness.example/path. It is logged for ever, so it may hold no "
            "password and no query.",
        )
    if spelled.startswith("http:") and not is_loopback(urlsplit(spelled).hostname or ""):
        cause = "Plain HTTP is only for a witness on this machine."
        raise BadInput("bad_witness_url", cause, "Give its https:// address.")
    return spelled


def _spelled(url: str) -> str | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if _PLAIN_URL.fullmatch(url) and parts.port != 0 and (parts.hostname or "").encode("idna"):
            path = re.sub("(/+add-checkpoint)*/*$", "", parts.path)
            return f"{parts.scheme}://{parts.netloc.lower()}{path}"
    return None


def parse_key(typed: str) -> str:

    return str(parse_witness_key(typed))


def check(state: "State", event: WitnessAdded | WitnessRemoved) -> None:
    known, listing = witnesses(state), step("witness list", purpose="See")
    if event.type == "WitnessRemoved":
        if event.url not in known:
            raise Refused("unknown_witness", f"{event.url} is not a witness.", steps=[listing])
        return
    url, key = parse_url(event.url), parse_key(event.key)
    if same := next((each for each in known if each == url or known[each] == key), None):
        cause = f"{same} is a witness already" + ("." if same == url else ", with that key.")
        remove = step("witness remove", same, purpose="To change its address or key, first")
        raise Refused("already_exists", cause, steps=[remove])
    if len(known) >= MOST_WITNESSES:
        cause = f"A house has at most {MOST_WITNESSES} witnesses."
        raise Refused("too_many_witnesses", cause, "Remove one first.", steps=[listing])
