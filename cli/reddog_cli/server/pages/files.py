"""Reports, journals and proofs, as the files that the shell would write."""

import re
from base64 import b64encode
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import HTMLResponse

from reddog_cli.server.pages.browser import Browser, View
from reddog_ledger import BadInput, write_report, write_verifier
from reddog_ledger.parsing import parse_day, report_extension
from reddog_schemas import reads
from reddog_schemas.request import Read, built

_REPORTS: dict[str, type[Read[Any]]] = {
    "daily": reads.ReportDaily,
    "month": reads.ReportMonth,
    "exceptions": reads.ReportExceptions,
    "cash": reads.ReportCash,
    "fairness": reads.ReportFairness,
    "statement": reads.ReportStatement,
}


def _report(browser: Browser) -> Response:
    if (shape := _REPORTS.get(browser["report"])) is None:
        raise BadInput("bad_request", "There is no such report.", "Choose one in the office.")
    ending, days = report_extension(f"report.{browser['format'] or 'html'}"), _days(browser)
    month = f"{days['day']:%Y-%m}" if days["day"] else None
    every = days | {"month": month, "player": browser["player"]}
    report = browser.ledger.read(
        built(shape, **{k: every[k] for k in every if k in shape.model_fields})
    )
    content = _written(ending, lambda file: write_report(report, file))
    name = f"{browser['report']}-{report.day}{ending}"
    return _page(content.decode()) if ending == ".html" else _download(name, content)


def _days(browser: Browser) -> dict[str, Any]:
    return {name: parse_day(browser[name]) if browser[name] else None for name in ("day", "last")}


def _journal(browser: Browser) -> Response:
    read = built(reads.MakeJournal, format=browser["format"], **_days(browser))
    return _download(f"books.{read.format}", browser.ledger.read(read))


def _checkpoint(browser: Browser) -> Response:
    signed = browser.ledger.checkpoint()
    return _download(f"{browser.house.today}-{signed.size}.checkpoint", signed.checkpoint)


def _evidence(browser: Browser) -> Response:
    """It goes as a file, since a copy that a browser saves from a page fails its check."""
    made = browser.ledger.evidence_file(browser["hand"], "evidence.html")
    return _download(f"{made.written.hand}.html", made.text)


def _letter(browser: Browser) -> Response:
    text = browser.form.get("text", "")
    return _page(browser.ledger.dispute_letter(browser["dispute"], "letter.html", text=text).text)


def _case_file(browser: Browser) -> Response:
    made = browser.ledger.dispute_file(browser["dispute"], "file.html")
    return _download(f"{made.written.dispute}-file.html", made.text)


def _verifier(browser: Browser) -> Response:
    browser.ledger.require_sign_in()
    return _download("verifier.html", _written(".html", write_verifier))


def _written(ending: str, write: Callable[[Path], object]) -> bytes:
    with TemporaryDirectory() as folder:
        write(file := Path(folder, f"file{ending}"))
        return file.read_bytes()


def _page(text: str) -> Response:
    """A page that stands alone may use its own style sheet, and nothing else."""
    styles = re.findall("(?s)<style>(.*?)</style>", text)
    hashes = (f"'sha256-{b64encode(sha256(each.encode()).digest()).decode()}'" for each in styles)
    policy = f"default-src 'none'; style-src {' '.join(hashes)}; frame-ancestors 'none'"
    return HTMLResponse(text, headers={"Content-Security-Policy": policy})


def _download(name: str, content: str | bytes) -> Response:
    named = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, headers=named, media_type="application/octet-stream")


VIEWS: dict[str, View] = {
    "/office/report": _report,
    "/office/journal": _journal,
    "/office/checkpoint": _checkpoint,
    "/office/key": lambda browser: _download("house.key", browser.house.public_key + "\n"),
    "/office/verifier": _verifier,
    "/office/evidence": _evidence,
    "/office/letter": _letter,
    "/office/case-file": _case_file,
}
