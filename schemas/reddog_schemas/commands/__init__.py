"""Every command that writes, as data. `Ledger.execute` runs one.

The `type` of each is how it is named in JSON: it may be added to, never renamed. The class
attribute `answer` is the shape that it is answered with. Ids and cards may be spelled as people
type them.
"""

from typing import TYPE_CHECKING

from reddog_schemas import lazy

if TYPE_CHECKING:
    from reddog_schemas.commands import (  # noqa: F401
        approval,
        cage,
        compliance,
        dispute,
        drawer,
        hand,
        house,
        people,
        table,
        terminal,
    )
    from reddog_schemas.commands.union import Command as Command
else:
    _submodule = lazy.submodules(__name__)

    def __getattr__(name: str) -> object:
        return _submodule("union").Command if name == "Command" else _submodule(name)
