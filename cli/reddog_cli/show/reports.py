"""Any report, for the terminal."""

from collections.abc import Iterator

from reddog_cli.show.layout import pairs, paragraph, table
from reddog_ledger.reports.sections import Section, facts, sections, subtitle
from reddog_schemas.answers.reports import Report


def report(answer: Report) -> Iterator[str]:
    yield f"{answer.title}: {subtitle(answer)}"
    for note in answer.notes:
        yield from paragraph(note)
    shown = [(c.title, c.text(value)) for c, value in facts(answer) if value != c.default]
    if known := [(title, text) for title, text in shown if text]:
        yield ""
        yield from pairs(known)
    for section in sections(answer):
        if section.rows:
            yield from ("", section.title.upper())
            yield from _section(section)
    if checkpoint := getattr(answer, "checkpoint", None):
        _, size, root, *_ = checkpoint.splitlines()
        yield from ("", f"Signed checkpoint of {size} records, with the root", root)
    for role in getattr(answer, "to_be_signed_by", ()):
        yield from ("", f"{role:<12} {'_' * 30}   Date {'_' * 14}")


def _section(section: Section) -> Iterator[str]:
    kept = [
        (index, column)
        for index, column in enumerate(section.columns)
        if any(row[index] != column.default for row in section.rows)
    ]
    rows = [*section.rows, *filter(None, [section.totals])]
    names = [column.name for _, column in kept]
    return table(
        [column.title for _, column in kept],
        [[column.text(row[index]) for index, column in kept] for row in rows],
        prose=names.index("summary") if "summary" in names else None,
    )
