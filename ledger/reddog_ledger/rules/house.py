"""The house: its calendar, its currency, its thresholds and its signing keys."""

from collections.abc import Iterable
from typing import NamedTuple
from zoneinfo import ZoneInfo

from reddog_ledger.rules.calendar import Calendar
from reddog_schemas.events.house import LedgerOpened
from reddog_schemas.record import Record
from reddog_schemas.settings import Thresholds


class House(NamedTuple):
    origin: str
    calendar: Calendar
    currency: str
    demo: bool
    thresholds: Thresholds
    public_keys: tuple[str, ...]
    """Every verifier key that the ledger has had, the current one last."""
    controls: bool = False
    """Whether every write needs a PIN."""


def fold_house(opened: LedgerOpened, records: Iterable[Record]) -> House:
    house = House(
        opened.origin,
        Calendar(ZoneInfo(opened.timezone), opened.day_starts),
        opened.currency,
        opened.demo,
        opened.thresholds,
        (opened.public_key,),
    )
    for record in records:
        event = record.event
        match event.type:
            case "ThresholdsChanged":
                house = house._replace(thresholds=event.thresholds)
            case "ControlsTurnedOn":
                house = house._replace(controls=True)
            case "SigningKeyReplaced":
                house = house._replace(public_keys=(*house.public_keys, event.public_key))
    return house
