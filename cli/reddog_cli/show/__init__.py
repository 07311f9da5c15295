"""Answers as lines of text for a terminal."""

from collections.abc import Callable, Iterable
from typing import Any

from reddog_cli.show import cage, checks, files, hands, layout, receipts, variances
from reddog_schemas.answers.approvals import Approval, Approvals
from reddog_schemas.answers.archives import BackedUp, Exported, Restored
from reddog_schemas.answers.cage import (
    DrawerReceipt,
    Drawers,
    PlayerDetails,
    Players,
    PrintedReceipt,
)
from reddog_schemas.answers.checks import Audit, Disputes, DisputeView, Replay
from reddog_schemas.answers.disputes import DocumentWritten
from reddog_schemas.answers.evidence import (
    BundleWritten,
    EvidenceWritten,
    Verification,
    VerifierWritten,
)
from reddog_schemas.answers.hands import HandList, HandStory, HandView, Odds
from reddog_schemas.answers.imports import Imported
from reddog_schemas.answers.receipts import (
    Bankrolls,
    ClockInfo,
    HouseInfo,
    Receipt,
    StaffList,
    Tables,
)
from reddog_schemas.answers.reports import Report
from reddog_schemas.answers.terminals import Terminals
from reddog_schemas.answers.variances import Explanation, TrayCheck
from reddog_schemas.answers.witnesses import Witnesses
from reddog_schemas.base import Shape

_BY_ANSWER: dict[type, Callable[[Any], Iterable[str]]] = {
    Receipt: receipts.receipt,
    Bankrolls: receipts.bankrolls,
    Tables: receipts.tables,
    StaffList: receipts.staff,
    HouseInfo: receipts.house,
    ClockInfo: receipts.clock,
    Terminals: receipts.terminals,
    Approval: receipts.approval,
    Approvals: receipts.approvals,
    Witnesses: receipts.witnesses,
    PrintedReceipt: cage.printed,
    DrawerReceipt: cage.drawer,
    Drawers: cage.drawers,
    Players: cage.players,
    PlayerDetails: cage.player,
    HandView: hands.hand_view,
    HandStory: hands.story,
    HandList: hands.hand_list,
    TrayCheck: variances.checked,
    Explanation: variances.explanation,
    Odds: hands.odds,
    Replay: checks.replay,
    Audit: checks.audit,
    DisputeView: checks.dispute,
    Disputes: checks.disputes,
    DocumentWritten: checks.document,
    EvidenceWritten: checks.written,
    BundleWritten: checks.bundled,
    Verification: checks.verified,
    VerifierWritten: checks.verifier_written,
    Exported: files.exported,
    BackedUp: files.backed_up,
    Restored: files.restored,
    Imported: files.imported,
    Report: layout.report,
}


def show(answer: Shape) -> Iterable[str]:
    """In the words for the fullest kind of answer that it is."""
    return next(_BY_ANSWER[kind] for kind in type(answer).__mro__ if kind in _BY_ANSWER)(answer)
