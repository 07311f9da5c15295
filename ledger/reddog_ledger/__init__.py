"""An append-only, provable ledger for the casino card game Red Dog.

What this module exports, with the shapes in `reddog_schemas`, is the public API.
"""

from reddog_ledger import display, parsing
from reddog_ledger.documents.evidence import verify
from reddog_ledger.documents.files import write_checkpoint
from reddog_ledger.documents.pages import write_verifier
from reddog_ledger.documents.report_files import write_report
from reddog_ledger.reports.fairness import odds
from reddog_ledger.service.demo import play_demo
from reddog_ledger.service.ledger import Correction, Ledger
from reddog_ledger.service.sign_in import Approver
from reddog_ledger.values.money import count_of
from reddog_schemas.answers.errors import NextStep
from reddog_schemas.commands.table import RuleChanges
from reddog_schemas.errors import BadInput, CheckFailed, LedgerError, Refused, Unusable
from reddog_schemas.money import format_money
from reddog_schemas.settings import Rules

__all__ = [
    "Approver",
    "BadInput",
    "CheckFailed",
    "Correction",
    "Ledger",
    "LedgerError",
    "NextStep",
    "Refused",
    "RuleChanges",
    "Rules",
    "Unusable",
    "count_of",
    "display",
    "format_money",
    "odds",
    "parsing",
    "play_demo",
    "verify",
    "write_checkpoint",
    "write_report",
    "write_verifier",
]
