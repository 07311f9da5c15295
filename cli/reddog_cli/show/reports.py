"""Any report, for the terminal."""

from collections.abc import Iterator
from datetime import datetime

from reddog_cli.show.layout import pairs, paragraph, table
from reddog_ledger.reports import sections as parts
from reddog_schemas.answers.reports import Report


def report(answer: Report) -> Iterator[str]:
    yield f"{answer.title}: {parts.subtitle(answer)}"
    for note in answer.notes:
        yield from paragraph(note)
    if facts := parts.notable_facts(answer):
        yield ""
        yield from pairs(facts)
    for section in parts.sections(answer):
        if section.worth_listing:
            yield from ("", section.title.upper())
            yield from _section(section.trimmed())
    if checkpoint := parts.checkpoint_of(answer):
        _, size, root, *_ = checkpoint.splitlines()
        yield from ("", f"Signed checkpoint of {size} records, with the root", root)
    for role in parts.signers_of(answer):
        yield from ("", f"{role:<12} {'_' * 30}   Date {'_' * 14}")


def _section(section: parts.Section) -> Iterator[str]:
    """Room is short: a time is to the minute and stands for its day, and a position is `#`."""
    if any(column.name == "at" for column in section.columns):
        section = section.without({"day"})
    names = [column.name for column in section.columns]
    return table(
        ["#" if column.name == "position" else column.title for column in section.columns],
        [list(map(_text, section.columns, line)) for line in section.lines],
        prose=names.index("summary") if "summary" in names else None,
    )


def _text(column: parts.Column, value: object) -> str:
    return f"{value:%Y-%m-%d %H:%M}" if isinstance(value, datetime) else column.text(value)
