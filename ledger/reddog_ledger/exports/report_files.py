"""Any report as a file, in the format that the file's name asks for."""

from pathlib import Path

from reddog_ledger.exports.report_csv import as_csv
from reddog_ledger.exports.report_page import as_page
from reddog_ledger.files.output import File, output, write_text
from reddog_schemas.answers.reports import Report
from reddog_schemas.errors import BadInput
from reddog_schemas.text import quoted

_EXTENSIONS = (".csv", ".xlsx", ".html", ".htm", ".json")


def write_report(report: "Report", file: File) -> None:
    """Write a report as `.csv`, `.xlsx`, `.html` or `.json`: whole, or not at all."""
    match report_extension(file):
        case ".json":
            write_text(file, report.model_dump_json(indent=2) + "\n")
        case ".csv":
            write_text(file, as_csv(report))
        case ".xlsx":
            # openpyxl takes longer to load than a dealer's whole command.
            from reddog_ledger.exports.report_workbook import save_workbook

            with output(file) as partial:
                save_workbook(report, partial)
        case _:
            write_text(file, as_page(report))


def report_extension(file: File) -> str:
    """The ending of a report file's name, in lower case, if `write_report` knows that format."""
    path = Path(file)
    if path.suffix.lower() not in _EXTENSIONS:
        raise BadInput(
            "bad_format",
            f"The name {quoted(path.name)} does not say which format to write.",
            "End it in .csv, .xlsx, .html or .json.",
        )
    return path.suffix.lower()
