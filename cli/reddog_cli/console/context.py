"""What every order is carried out with."""

from typing import NamedTuple

from reddog_cli.console.refs import Refs
from reddog_cli.console.table_view import TableView
from reddog_ledger import Ledger


class Context(NamedTuple):
    ledger: Ledger
    refs: Refs
    view: TableView
    """The table as it stood when the order was typed."""
    attended: bool
    """Whether a person is typing. A pipe is never asked whether it is sure."""

    @property
    def table(self) -> str:
        return self.view.table.table
