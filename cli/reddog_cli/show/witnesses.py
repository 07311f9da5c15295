"""The witnesses, and how the house stands with each."""

from collections.abc import Iterator

from reddog_cli.show.layout import paragraph, table
from reddog_cli.show.receipts import receipt
from reddog_schemas.answers.receipts import Receipt
from reddog_schemas.answers.witnesses import Witnesses


def added(done: Receipt) -> Iterator[str]:
    yield from receipt(done)
    yield "Give its operator the line from: reddog public-key"
    yield "Then: reddog witness send"


def witnesses(listed: Witnesses) -> Iterator[str]:
    if not listed.witnesses:
        yield "The house has no witness. To add one: reddog witness add URL --key KEY"
        return
    rows = [
        [
            each.url,
            each.state,
            f"{each.size:,}" if each.size else "",
            f"{each.cosigned:%Y-%m-%d %H:%M:%S}" if each.cosigned else "",
        ]
        for each in listed.witnesses
    ]
    yield from table(["Witness", "State", "Records", "Cosigned"], rows)
    yield f"The log has {listed.records:,} records."
    for each in listed.witnesses:
        if each.warning:
            yield ""
            yield from paragraph(each.warning)
