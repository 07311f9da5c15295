"""What is worth a second look when a table opens, since a dealer may open one with any rules."""

from reddog_ledger.books.books import Books
from reddog_ledger.game.odds import house_edge
from reddog_ledger.game.rules import pay_table
from reddog_ledger.rules import streams
from reddog_ledger.rules.words import rules_in_words
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules


def oddity(books: Books, record: Record) -> str | None:
    """A sentence if this record opens a table with other rules than its last, or unusual odds."""
    if (opened := record.event).type != "TableOpened":
        return None
    before = books.log.last(streams.table(opened.table), record.position - 1)
    last = books.rules_at(before.position) if before else None
    oddities = ["other rules than its last"] if last and last != opened.rules else []
    # A house that pays other odds is told once, unless those odds favour the players.
    if pay_table(opened.rules) != pay_table(Rules()):
        is_new = not last or pay_table(last) != pay_table(opened.rules)
        if (edge := house_edge(opened.rules)) <= 0 or is_new:
            oddities.append(f"an unusual pay table (house edge {float(edge):.1%})")
    if not oddities:
        return None
    return f"{opened.table} opened with {' and '.join(oddities)}: {rules_in_words(opened.rules)}"
