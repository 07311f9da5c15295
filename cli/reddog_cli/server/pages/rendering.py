"""Pages from their templates, and the files that they load."""

from collections.abc import Iterator
from functools import cache, lru_cache, partial
from hashlib import sha256
from importlib.resources import files
from urllib.parse import urlencode

import segno
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from reddog_cli.show.hands import amount, card_name
from reddog_ledger import format_money
from reddog_ledger.catalogue import COMMANDS_BY_TYPE
from reddog_ledger.display import (
    format_cards,
    over_short_in_words,
    owed_in_words,
    printable,
    report_style,
    rules_in_words,
    spread_in_words,
    variances_in,
)
from reddog_ledger.parsing import form_fields
from reddog_schemas.answers.floor import FloorTable
from reddog_schemas.settings import Rules

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def render(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    page = _environment().get_template(template).render(values)
    return HTMLResponse(page, status, {"Content-Security-Policy": POLICY})


def stream(template: str, /, **values: object) -> StreamingResponse:
    """Send each part of a page as soon as it is drawn, and ask a proxy to pass it on at once."""
    parts = _environment().get_template(template).generate(values)
    headers = {"Content-Security-Policy": POLICY, "X-Accel-Buffering": "no"}
    return StreamingResponse(parts, headers=headers, media_type="text/html")


def link(path: str, /, **fields: object) -> str:
    query = urlencode({name: value for name, value in fields.items() if value})
    return f"{path}?{query}" if query else path


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        auto_reload=False,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "money": format_money,
        "signed": partial(format_money, signed=True),
        "chips": amount,
        "seat_rows": _seat_rows,
        "card_face": lambda card: format_cards([card]),
        "card_name": card_name,
        "spread_in_words": spread_in_words,
        "pay_table": _pay_table,
        "short_code": lambda digits: " ".join(digits[at : at + 4] for at in (0, 4, 8)),
        "qr_code": _qr_code,
        "over_short": over_short_in_words,
        "rules_in_words": rules_in_words,
        "variances": variances_in,
        "minute": "{:%Y-%m-%d %H:%M}".format,
        "clock": "{:%H:%M}".format,
        "digest": lambda value: sha256(ascii(value).encode()).hexdigest()[:12],
    }
    environment.globals |= {
        "link": link,
        "owed_in_words": owed_in_words,
        "fields_of": cache(lambda command: form_fields(COMMANDS_BY_TYPE[command])),
        "REQUIRED": ...,
        "bool": bool,
    }
    # Drawing the cards of its last results was most of the work of a display.
    parts = vars(environment.get_template("parts.html").module)
    environment.globals["cards"] = lru_cache(maxsize=2_048)(parts["cards"])
    return environment


def _seat_rows(table: FloorTable) -> Iterator[tuple[int | str, str, str, str]]:
    """Each seat that is in use, with its player, bet and net. Bets without a seat come last."""
    for seat, player in *enumerate(table.seats, 1), (None, None):
        bets = [bet for bet in table.hand.bets if bet.seat == seat] if table.hand else []
        if player or bets:
            staked = amount(sum(bet.ante for bet in bets)) if bets else ""
            if raised := sum(bet.raised for bet in bets):
                staked += f" + {amount(raised)}"
            nets = [bet.net for bet in bets if bet.net is not None]
            net = amount(sum(nets), signed=True) if nets else ""
            yield seat or "–", player or "", staked, net


def _pay_table(rules: Rules) -> list[tuple[str, int]]:
    """Each run of spreads that pay alike, with its odds. The last serves every wider spread."""
    pays = rules.pays
    starts = [at for at, odds in enumerate(pays) if at == 0 or odds != pays[at - 1]]
    rows = []
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        rest = "+" if end is None else f"–{end}" if end > start + 1 else ""
        rows.append((f"{start + 1}{rest}", pays[start]))
    return rows


@lru_cache(maxsize=512)
def _qr_code(text: str) -> Markup:
    # Choosing among the masks takes most of the time, and a hash needs no particular one.
    code = segno.make_qr(text, mask=2, encoding="utf-8")
    return Markup(code.svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None))


def add_asset_routes(app: FastAPI) -> None:
    _add(app, "report.css", report_style())
    for file in (files(__package__) / "static").iterdir():
        if file.name.rpartition(".")[2] in _TYPES:
            _add(app, file.name, file.read_text("utf-8"))


def _add(app: FastAPI, name: str, text: str) -> None:
    async def route(_: Request) -> Response:
        return Response(text, media_type=_TYPES[name.rpartition(".")[2]])

    app.add_route(f"/static/{name}", route)
