"""One request from a member of staff's browser."""

from collections.abc import Callable
from functools import cached_property, partial
from secrets import token_hex
from typing import Any
from urllib.parse import parse_qsl

from fastapi import Request, Response

from reddog_cli.server.limits import status_of
from reddog_cli.server.pages.rendering import link, render
from reddog_ledger import Ledger, LedgerError, Unusable
from reddog_ledger.catalogue import COMMANDS_BY_TYPE, READERS, may_run
from reddog_ledger.parsing import parse_number
from reddog_ledger.serving import Service, Visit
from reddog_schemas.answers.approvals import Approval
from reddog_schemas.answers.receipts import HouseInfo
from reddog_schemas.reads import ReportDaily, ShowFloor

SESSION_COOKIE = "reddog_session"


class Browser:
    def __init__(self, request: Request, body: bytes) -> None:
        self.request, self._service = request, service_of(request)
        self.position = self._service.watch.position()
        """Taken before anything is read, so that the page misses no later record."""
        self.query = dict(request.query_params)
        """What shows this page again. A view may change it."""
        self.query.pop("after", None)
        self.form = dict(parse_qsl(body.decode(errors="replace")))
        # A button or a choice stands for further fields, which it holds as a query string.
        self.form |= parse_qsl(self.form.pop("also", ""))
        self.answer: Any = None
        self.refusal: LedgerError | None = None
        self.visit = self.new_visit(request.cookies.get(SESSION_COOKIE))
        self.ledger = Ledger(self.visit)

    def __getitem__(self, name: str) -> str:
        """A field of the address, which is empty if it was left out."""
        return self.query.get(name, "").strip()

    def new_visit(self, session: str | None = None) -> Visit:
        address = self.request.client.host if self.request.client else ""
        return self._service.in_browser(address, session)

    @cached_property
    def staff(self) -> str:
        return self.visit.by

    @cached_property
    def role(self) -> str:
        return self.visit.role

    @cached_property
    def house(self) -> HouseInfo:
        return self.ledger.info()

    def may(self, command: str, **known: object) -> bool:
        return may_run(self.role, self.staff, COMMANDS_BY_TYPE[command], **known)

    def places(self) -> dict[str, str]:
        """The pages on which this person has work."""
        offered = {
            ("/pit", "Pit"): self.role in READERS[ShowFloor].roles,
            ("/cage", "Cage"): self.may("drawer open"),
            ("/office", "Office"): self.role in READERS[ReportDaily].roles,
            ("/office/hands", "Hands"): self.may("dispute open"),
            ("/office/house", "House"): self.may("staff add"),
        }
        return dict(place for place, is_offered in offered.items() if is_offered)

    @cached_property
    def followed(self) -> Approval | None:
        """The request for approval that was last made or answered here."""
        number = self["request"] and parse_number(self["request"], "request")
        return self.ledger.approval(number) if number else None

    def page(self, template: str, **values: object) -> Response:
        status = status_of(self.refusal) if self.refusal else 200
        return render(template, status, **self.layout(), **values)

    def layout(self) -> dict[str, object]:
        """What every staff page is drawn with."""
        # After a fault nobody knows whether the entry was written, so it keeps its ref.
        kept_ref = isinstance(self.refusal, Unusable) and self.form.get("ref")
        here = partial(link, self.request.url.path)
        return {
            "browser": self,
            "house": self.house,
            "may": self.may,
            "address": here(**self.query),
            "action": here(**self.query | {"request": "", "receipt": ""}),
            "ref": kept_ref or f"page:{token_hex(12)}",
        }


View = Callable[[Browser], Response]


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
