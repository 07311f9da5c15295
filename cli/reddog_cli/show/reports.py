"""Any report, for the terminal."""

from collections.abc import Iterator

from reddog_cli.show.layout import pairs, paragraph, table
from reddog_ledger.display import TableText, report_text
from reddog_schemas.answers.reports import Report


def report(answer: Report) -> Iterator[str]:
    text = report_text(answer)
    yield text.heading
    yield from paragraph(". ".join(filter(None, [text.issuer, text.imprint])))
    for note in answer.notes:
        yield from paragraph(note)
    if text.facts:
        yield from ("", *pairs(text.facts))
    for section in text.tables:
        yield from ("", section.title.upper(), *_section(section))
    if text.checkpoint:
        _, size, root, *_ = text.checkpoint.splitlines()
        yield from ("", f"Signed checkpoint of {size} records, with the root", root)
    for role in text.signers:
        yield from ("", f"{role:<12} {'_' * 30}   Date {'_' * 14}")


def _section(section: TableText) -> Iterator[str]:
    names = section.columns
    heads = ["#" if n == "position" else head for n, head in zip(names, section.heads, strict=True)]
    return table(heads, section.rows, prose=names.index("summary") if "summary" in names else None)
