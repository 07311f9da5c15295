"""An append-only, provable ledger for the casino card game Red Dog.

What this module exports, with the shapes in `reddog_schemas`, is the public API.
"""

from reddog_ledger.demo import play_demo
from reddog_ledger.desks.door import Approver
from reddog_ledger.desks.evidence import verify
from reddog_ledger.desks.mends import Correction
from reddog_ledger.errors import BadInput, CheckFailed, LedgerError, Refused, Unusable
from reddog_ledger.exports.report_files import write_report
from reddog_ledger.ledger import Ledger
from reddog_ledger.money import format_money
from reddog_ledger.reports.odds import odds
from reddog_ledger.rules.counts import count_of
from reddog_schemas.settings import Rules

__all__ = [
    "Approver",
    "BadInput",
    "CheckFailed",
    "Correction",
    "Ledger",
    "LedgerError",
    "Refused",
    "Rules",
    "Unusable",
    "count_of",
    "format_money",
    "odds",
    "play_demo",
    "verify",
    "write_report",
]
