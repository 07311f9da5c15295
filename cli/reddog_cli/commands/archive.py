"""Exports, backups and restoring from them."""

from typing import Annotated

import typer

from reddog_cli import terminal
from reddog_cli.command import DEFAULT_DB, Db, command
from reddog_cli.options import argument, day_of, option, output_option
from reddog_cli.show import files as show
from reddog_ledger import Ledger
from reddog_ledger.parsing import read_checkpoint
from reddog_schemas.answers.archives import BackedUp, Exported, Restored

app = typer.Typer()


@command(app, "export", show.exported, "export -o books.journal")
def export(
    ledger: Ledger,
    output: Annotated[str, output_option("The file to write.")],
    format: Annotated[
        str | None,
        option("--format", "FORMAT", "jsonl, hledger, beancount or csv. Else by FILE's ending."),
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="In a journal, every entry and not each day's sums.")
    ] = False,
    first: Annotated[str | None, option("--from", "DAY", "A journal's first day.")] = None,
    last: Annotated[str | None, option("--to", "DAY", "A journal's last day.")] = None,
    counts: Annotated[
        bool, typer.Option("--counts", help="Book fills, credits, drops, drawers and over/short.")
    ] = False,
    accounts: Annotated[
        str | None, option("--accounts", "FILE", "A sheet with the columns account and number.")
    ] = None,
) -> Exported:
    """Write the log as JSON Lines, or the books as an accountant's journal."""
    with terminal.progress("Exporting") as progress:
        return ledger.export(
            output,
            format=format,
            full=full,
            first=day_of(first),
            last=day_of(last),
            counts=counts,
            accounts=accounts,
            progress=progress,
        )


@command(app, "backup", show.backed_up, "backup tonight.backup")
def backup(
    ledger: Ledger, file: Annotated[str, argument("FILE", "The file to write.")]
) -> BackedUp:
    """Copy the ledger into one audited file, while tables play. It holds no key."""
    with terminal.progress("Backing up") as progress:
        return ledger.backup(file, progress=progress)


@command(app, "restore", show.restored, "restore tonight.backup --db restored.db")
def restore(
    file: Annotated[str, argument("FILE", "A backup, or a JSON Lines export.")],
    checkpoints: Annotated[
        list[str] | None, option("--checkpoint", "FILE", "A checkpoint that it must agree with.")
    ] = None,
    db: Db = DEFAULT_DB,
    accept_findings: Annotated[
        bool, typer.Option("--accept-findings", help="Restore it despite faults in its records.")
    ] = False,
    reason: Annotated[str | None, option("--reason", "TEXT", "Why they are accepted.")] = None,
    by: Annotated[str | None, option("--by", "ID", "Who accepts them.")] = None,
) -> Restored:
    """Make a new ledger from a backup or an export, if all of it passes the audit."""
    kept = map(read_checkpoint, checkpoints or ())
    with terminal.progress("Restoring") as progress:
        return Ledger.restore(
            file,
            db,
            checkpoints=kept,
            accept_findings=accept_findings,
            reason=reason,
            by=by,
            progress=progress,
        )
