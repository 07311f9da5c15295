"""What a server is built from. It knows nothing of HTTP but the paths that the client uses."""

from reddog_ledger.hosts import is_loopback
from reddog_ledger.reads import DISPLAY, READERS
from reddog_ledger.remote import routes
from reddog_ledger.reports.terminals import DISPLAYS
from reddog_ledger.serving.demo_floor import DemoFloor
from reddog_ledger.serving.service import Service
from reddog_ledger.serving.visit import Visit
from reddog_ledger.serving.watch import LogWatch

__all__ = [
    "DISPLAY",
    "DISPLAYS",
    "READERS",
    "DemoFloor",
    "LogWatch",
    "Service",
    "Visit",
    "is_loopback",
    "routes",
]
