"""What a server is built from. It knows nothing of HTTP but the paths that the client uses."""

from reddog_ledger.hosts import is_loopback
from reddog_ledger.remote.routes import SESSION_HEADER, SHAPE_HEADER, SIGN_IN
from reddog_ledger.reports.terminals import DISPLAYS
from reddog_ledger.serving.api import Endpoint, SignIn, endpoints, parse_body
from reddog_ledger.serving.demo_floor import DemoFloor
from reddog_ledger.serving.service import Service
from reddog_ledger.serving.visit import Visit
from reddog_ledger.serving.watch import LogWatch

__all__ = [
    "DISPLAYS",
    "SESSION_HEADER",
    "SHAPE_HEADER",
    "SIGN_IN",
    "DemoFloor",
    "Endpoint",
    "LogWatch",
    "Service",
    "SignIn",
    "Visit",
    "endpoints",
    "is_loopback",
    "parse_body",
]
