"""The back office's commands: reports, the audit, evidence, sheets, exports and backups."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import Annotated, Any

from pydantic import model_serializer

from reddog_cli.command import DEFAULT_DB, Commands, Db, ShellCommand
from reddog_cli.show import show
from reddog_ledger import BadInput, Ledger, verify, write_checkpoint, write_report, write_verifier
from reddog_ledger.display import report_text
from reddog_ledger.parsing import read_checkpoint, read_public_key, report_extension
from reddog_schemas import reads
from reddog_schemas.answers.archives import BackedUp, Exported, Restored
from reddog_schemas.answers.checks import Audit
from reddog_schemas.answers.disputes import DocumentWritten
from reddog_schemas.answers.evidence import (
    BundleWritten,
    EvidenceWritten,
    Verification,
    VerifierWritten,
)
from reddog_schemas.answers.imports import Imported
from reddog_schemas.answers.receipts import PublicKey, Rebuilt, Signed
from reddog_schemas.answers.reports import Report
from reddog_schemas.base import Shape
from reddog_schemas.request import Argument, DisputeId, HandId, Option, Read, built

commands = Commands()

Progress = Callable[[int, int], None]


def _output(help: str) -> Option:
    return Option("FILE", help, flags="-o --output")


Day = Annotated[date | None, Argument("[DAY]", "Like 2026-03-04.")]
From = Annotated[date | None, Option("DAY", "The first day of a range.", flags="--from")]
To = Annotated[date | None, Option("DAY", "The last day of a range.", flags="--to")]
ReportFile = Annotated[str | None, _output("Write a .csv, .xlsx, .html or .json.")]
Page = Annotated[str, _output("The .html to write.")]
Since = Annotated[str | None, Option("CHECKPOINT", "A checkpoint file that the reader holds.")]


# Reports


class _Reported(Shape):
    """A report, and the file that it went to. `--json` prints the report alone."""

    report: Report
    file: str | None

    @model_serializer
    def _report_alone(self) -> dict[str, Any]:
        return self.report.model_dump(mode="json")


def _reported(answer: _Reported) -> Iterable[str]:
    if answer.file is None:
        return show(answer.report)
    return [report_text(answer.report).heading, f"Written to {answer.file}"]


def _report(ledger: Ledger, read: Read[Any], file: str | None, progress: Progress) -> _Reported:
    if file is not None:
        # The file's name is checked first, so that a typo does not wait for a long report.
        report_extension(file)
    report = ledger.read(read, progress=progress)
    if file is not None:
        write_report(report, file)
    return _Reported(report=report, file=file)


def _add_report(shape: type[reads.OfDays[Any]], example: str) -> None:
    @commands.add(example, shape, show=_reported, doing="Reading hands")
    def report(
        ledger: Ledger,
        progress: Progress,
        request: reads.OfDays[Any],
        day: Day = None,
        first: From = None,
        last: To = None,
        output: ReportFile = None,
    ) -> _Reported:
        if day and (first or last):
            raise BadInput("bad_usage", "A report is for a day or for a range.", "Leave one out.")
        days = {"day": day or first, "last": last or (first and ledger.info().today)}
        return _report(ledger, request.model_copy(update=days), output, progress)


_add_report(reads.ReportDaily, "report daily -o daily.html")
_add_report(reads.ReportStatement, "report statement ann")
_add_report(reads.ReportExceptions, "report exceptions")
_add_report(reads.ReportCash, "report cash")
_add_report(reads.ReportFairness, "report fairness -o fairness.html")


@commands.add("report month -o month.html", reads.ReportMonth, show=_reported)
def month(
    ledger: Ledger,
    progress: Progress,
    month: Annotated[str | None, Argument("[MONTH]", "Like 2026-03.")] = None,
    output: ReportFile = None,
) -> _Reported:
    return _report(ledger, built(reads.ReportMonth, month=month), output, progress)


# The audit, and proof for outsiders


@commands.add("audit")
def audit(
    ledger: Ledger,
    progress: Progress,
    checkpoint: Annotated[
        list[str] | None, Option("FILE", "A checkpoint kept outside the house.")
    ] = None,
    since_close: Annotated[bool, Option("", "Check only what follows the last close.")] = False,
) -> Audit:
    """Check the chain, every hand, the books and the checkpoints. It only reads."""
    kept = map(read_checkpoint, checkpoint or ())
    return ledger.audit(kept, since_close=since_close, progress=progress)


@commands.add(
    "rebuild", show=lambda done: [f"Rebuilt from {done.records:,} records."], doing="Rebuilding"
)
def rebuild(ledger: Ledger, progress: Progress) -> Rebuilt:
    """Work out bankrolls, lists and totals again from the log alone."""
    return ledger.rebuild(progress=progress)


def _signed(answer: Signed) -> Iterator[str]:
    if answer.file:
        yield f"Wrote {answer.file}, a signed checkpoint of {answer.size:,} records."
        yield "Keep it outside the house."
    else:
        yield from answer.checkpoint.splitlines()


@commands.add("checkpoint -o tonight.checkpoint", reads.SignCheckpoint, show=_signed)
def checkpoint(
    ledger: Ledger, output: Annotated[str | None, _output("The file to write.")] = None
) -> Signed:
    signed = ledger.checkpoint()
    return signed if output is None else write_checkpoint(signed, output)


@commands.add("public-key", show=lambda answer: [answer.public_key])
def public_key(ledger: Ledger) -> PublicKey:
    """Print the key that verifies this ledger's checkpoints and evidence."""
    house = ledger.info()
    return PublicKey(public_key=house.public_key, retired_keys=house.retired_keys)


@commands.add("dispute letter D1 -o D1-letter.html --text 'The camera shows no raise.'")
def letter(
    ledger: Ledger,
    dispute: DisputeId,
    output: Page,
    text: Annotated[str, Option("TEXT", "What the house says to the patron.")] = "",
) -> DocumentWritten:
    """Write the answer to the patron. It has none of the house's own reasons or notes."""
    return ledger.write_dispute_letter(dispute, output, text=text)


@commands.add("dispute file D1 -o D1-file.html")
def case_file(ledger: Ledger, dispute: DisputeId, output: Page) -> DocumentWritten:
    """Write the regulator's case file: timeline, notes, staff, nearby hands and evidence."""
    return ledger.write_dispute_file(dispute, output)


@commands.add("evidence T1-1 -o T1-1.html")
def evidence(
    ledger: Ledger,
    hand: HandId,
    output: Annotated[str, _output("A .html page, or .json.")],
    since: Since = None,
) -> EvidenceWritten:
    """Write a hand's records with proofs that anyone can check without the ledger."""
    return ledger.write_evidence(hand, output, since=_checkpoint_in(since))


@commands.add("bundle --from 2026-03-01 --to 2026-03-07 -o week.zip", doing="Bundling")
def bundle(
    ledger: Ledger,
    progress: Progress,
    first: Annotated[date, Option("DAY", "The first day.", flags="--from")],
    last: Annotated[date, Option("DAY", "The last day, which must be closed.", flags="--to")],
    output: Annotated[str, _output("A .zip file.")],
    since: Since = None,
) -> BundleWritten:
    """Write every record of some closed days, with proofs, for a regulator."""
    return ledger.write_bundle(first, last, output, since=_checkpoint_in(since), progress=progress)


@commands.add("verify T1-1.html --public-key house.key")
def verify_file(
    file: Annotated[str, Argument("FILE", "Evidence, as .json or .html, or a bundle.")],
    public_key: Annotated[
        str | None, Option("KEY", "The house's key, or a file that holds it.")
    ] = None,
    checkpoint: Annotated[
        str | None, Option("FILE", "An earlier checkpoint that you kept.")
    ] = None,
    commitment: Annotated[str | None, Option("HEX", "The commitment shown at the table.")] = None,
    witness: Annotated[
        list[str] | None, Option("KEY", "A witness that must have cosigned it; a key, or its file.")
    ] = None,
) -> Verification:
    """Check evidence or a bundle. It needs no ledger and no secret."""
    return verify(
        file,
        public_key=public_key and read_public_key(public_key),
        checkpoint=_checkpoint_in(checkpoint),
        commitment=commitment,
        witnesses=map(read_public_key, witness or ()),
    )


@commands.add("verifier -o verifier.html")
def verifier(output: Annotated[str, _output("A .html page.")]) -> VerifierWritten:
    """Write a page that checks any house's evidence and bundles in a browser, offline."""
    return write_verifier(output)


def _checkpoint_in(file: str | None) -> str | None:
    return None if file is None else read_checkpoint(file)


# Sheets

Sheet = Annotated[str, Argument("FILE", "A CSV, TSV, XLSX, ODS or XLS file.")]
DryRun = Annotated[bool, Option("", "Show how it is read; write nothing.")]
Encoding = Annotated[str | None, Option("NAME", "If not UTF-8, like cp1251.")]


def _add_import(method: Callable[..., Imported], example: str, help: str, **fixed: None) -> None:
    def enter(
        ledger: Ledger,
        progress: Progress,
        file: Sheet,
        dry_run: DryRun = False,
        encoding: Encoding = None,
        dates: Annotated[str | None, Option("dmy|mdy", "How to read 03/04/2026.")] = None,
        decimal: Annotated[str | None, Option("point|comma", "How to read 1.000.")] = None,
        **write: Any,
    ) -> Imported:
        notation = {} if fixed else {"dates": dates, "decimal": decimal}
        how = {"dry_run": dry_run, "encoding": encoding, "progress": progress}
        return method(ledger, file, **how, **notation, **write)

    commands.append(ShellCommand(enter, example, help, doing="Importing", fixed=dict(fixed)))


_add_import(
    Ledger.import_players,
    "import players players.csv",
    "Register the players who are new. Columns: id, name.",
    dates=None,
    decimal=None,
)
_add_import(
    Ledger.import_cage,
    "import cage cage.csv --dry-run",
    "Enter the buy-ins and cash-outs that are new.\n\n"
    "Columns: slip, time, player, type, amount, and optionally tender, table and drawer.",
)
_add_import(
    Ledger.import_hands,
    "import hands hands.xlsx --dates dmy",
    "Enter the hands that are new, at a physical table.\n\n"
    "One row for each seat. Columns: table, hand, time, player, ante, raise, card1, card2, card3, "
    "and optionally paid and spot.",
)


# Exports and backups


@commands.add("export -o books.journal", doing="Exporting")
def export(
    ledger: Ledger,
    progress: Progress,
    output: Annotated[str, _output("The file to write.")],
    format: Annotated[
        str | None, Option("FORMAT", "jsonl, hledger, beancount or csv. Else by FILE's ending.")
    ] = None,
    full: Annotated[bool, Option("", "In a journal, every entry and not each day's sums.")] = False,
    first: Annotated[date | None, Option("DAY", "A journal's first day.", flags="--from")] = None,
    last: Annotated[date | None, Option("DAY", "A journal's last day.", flags="--to")] = None,
    counts: Annotated[
        bool, Option("", "Book fills, credits, drops, drawers and over/short.")
    ] = False,
    accounts: Annotated[
        str | None, Option("FILE", "A sheet with the columns account and number.")
    ] = None,
) -> Exported:
    """Write the log as JSON Lines, or the books as an accountant's journal."""
    scope: Any = {"full": full, "first": first, "last": last, "counts": counts}
    return ledger.export(output, format=format, accounts=accounts, progress=progress, **scope)


@commands.add("backup tonight.backup", doing="Backing up")
def backup(
    ledger: Ledger, progress: Progress, file: Annotated[str, Argument("FILE", "The file to write.")]
) -> BackedUp:
    """Copy the ledger into one audited file, while tables play. It holds no key."""
    return ledger.backup(file, progress=progress)


@commands.add("restore tonight.backup --db restored.db", doing="Restoring")
def restore(
    progress: Progress,
    file: Annotated[str, Argument("FILE", "A backup, or a JSON Lines export.")],
    checkpoint: Annotated[
        list[str] | None, Option("FILE", "A checkpoint that it must agree with.")
    ] = None,
    db: Db = DEFAULT_DB,
    accept_findings: Annotated[
        bool, Option("", "Restore it despite faults in its records.")
    ] = False,
    reason: Annotated[str | None, Option("TEXT", "Why they are accepted.")] = None,
    by: Annotated[str | None, Option("ID", "Who accepts them.")] = None,
) -> Restored:
    """Make a new ledger from a backup or an export, if all of it passes the audit."""
    accepting: Any = {"accept_findings": accept_findings, "reason": reason, "by": by}
    kept = map(read_checkpoint, checkpoint or ())
    return Ledger.restore(file, db, checkpoints=kept, progress=progress, **accepting)
