"""What a server is built from. It knows nothing of HTTP but the paths that the client uses."""

from reddog_ledger.reports.house import DISPLAYS
from reddog_ledger.service import routes
from reddog_ledger.service.connections import LogWatch
from reddog_ledger.service.demo_floor import DemoFloor
from reddog_ledger.service.reads import DISPLAY
from reddog_ledger.service.server import Service
from reddog_ledger.service.visit import Visit
from reddog_ledger.values.text import is_loopback

__all__ = [
    "DISPLAY",
    "DISPLAYS",
    "DemoFloor",
    "LogWatch",
    "Service",
    "Visit",
    "is_loopback",
    "routes",
]
