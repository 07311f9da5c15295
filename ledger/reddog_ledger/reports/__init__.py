"""Figures as data. Nothing here prints, and nothing here writes."""

from typing import TYPE_CHECKING

from reddog_schemas import lazy

if TYPE_CHECKING:
    from reddog_ledger.reports import (  # noqa: F401
        approvals,
        cash,
        daily,
        disputes,
        drawers,
        evidence,
        exceptions,
        fairness,
        floor,
        hand_search,
        hands,
        lists,
        month,
        receipts,
        register,
        spans,
        statement,
        table_display,
        terminals,
        witnesses,
    )
else:
    __getattr__ = lazy.submodules(__name__)
