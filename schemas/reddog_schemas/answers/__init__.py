"""What the API returns and `--json` prints. Fields may be added, never renamed or removed.

Instants are in the house's time zone, with their offset.
"""

from typing import TYPE_CHECKING

from reddog_schemas import lazy

if TYPE_CHECKING:
    from reddog_schemas.answers import (  # noqa: F401
        approvals,
        archives,
        cage,
        checks,
        disputes,
        evidence,
        fairness,
        floor,
        hands,
        imports,
        month,
        reports,
        terminals,
        witnesses,
    )
else:
    __getattr__ = lazy.submodules(__name__)
