"""The words on a sheet: its header, and those that change what a row means."""

# ruff: noqa: RUF001

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from reddog_ledger.sheets.grid import MOST_COLUMNS, Grid, Line, bad_sheet
from reddog_ledger.values.money import currency_marks
from reddog_schemas.base import Tender
from reddog_schemas.errors import BadInput
from reddog_schemas.text import printable, quoted

_ACCENTS = re.compile("[\u0300-\u036f\ufe0f]")
# The signs and names by which a sheet may call a currency, beside its code and `currency_marks`.
_CURRENCY_NAMES = {
    "USD": "us$ $us u$s dollar dollars",
    "CAD": "c$ ca$ can$ dollar dollars",
    "AUD": "a$ au$ dollar dollars",
    "NZD": "nz$ dollar dollars",
    "SGD": "s$ dollar dollars",
    "HKD": "hk$ 港币 港幣 dollar dollars",
    "TWD": "nt$ 元",
    "MOP": "mop$ pataca patacas",
    "MXN": "mx$ peso pesos",
    "ARS": "peso pesos",
    "CLP": "peso pesos",
    "COP": "peso pesos",
    "PHP": "₱ peso pesos",
    "BRL": "r$ reais",
    "EUR": "euro euros евро",
    "GBP": "pound pounds sterling",
    "CHF": "fr sfr franc francs franken",
    "SEK": "kr kronor",
    "NOK": "kr kroner",
    "DKK": "kr kroner",
    "ISK": "kr",
    "PLN": "zł złoty",
    "CZK": "kč",
    "HUF": "ft forint",
    "RUB": "₽ р руб",
    "UAH": "₴ грн",
    "TRY": "₺ tl",
    "ILS": "₪",
    "INR": "₹ rs rupee rupees",
    "JPY": "円 yen",
    "CNY": "元 rmb yuan 人民币",
    "KRW": "₩ 원",
    "THB": "฿ baht",
    "VND": "₫",
    "MYR": "rm ringgit",
    "ZAR": "r",
}
_TOKEN = re.compile(r"[a-z]{0,3}\$(?:us)?|[^\W\d_]+|[^\w\s]")
AMOUNT_COLUMNS = ("amount", "ante", "raise", "paid")
_SEARCHED = 100
"""The header is among this many rows at the top."""
# The likeliest meaning comes first: beside "Player ID", a column "Player" holds names.
_HEADINGS = {
    "id": "playerid id playerno playernumber player",
    "name": "name playername fullname player",
    "slip": "slip slipno slipnumber slipnr slipid",
    "time": "time datetime dateandtime timestamp when date",
    "date": "date",
    "player": "playerid playerno playernumber player",
    "type": "type transactiontype transaction",
    "amount": "amount amt",
    "tender": "tender tendertype paymentmethod paymenttype paymentmode paymethod methodofpayment"
    " formofpayment modeofpayment paidwith zahlungsart modedepaiement formadepago metododepago",
    "table": "table tableid tableno tablenumber",
    "drawer": "drawer drawerid drawerno drawernumber",
    "hand": "hand handno handnumber handnr handid",
    "spot": "spot spotno spotnumber",
    "ante": "ante anteamount",
    "raise": "raise raised raiseamount",
    "card1": "card1 firstcard 1stcard",
    "card2": "card2 secondcard 2ndcard",
    "card3": "card3 thirdcard 3rdcard",
    "paid": "paid netpaid netresult net",
    "account": "account reddogaccount journalaccount accountname name",
    "number": "number accountnumber accountno glaccount glnumber glcode accountcode code no",
}


@lru_cache(maxsize=4_096)
def folded(text: str) -> str:
    """Without case, accents or extra space, as all the words here are compared."""
    plain = unicodedata.normalize("NFKD", text[:1_000].casefold())
    return " ".join(_ACCENTS.sub("", plain).split())


def shape(code: str) -> str:
    """What the codes of one series share: `p1042` and `P7` are both `p9`, and any word is `a`."""
    return "a" if code.isalpha() else re.sub("[0-9]+", "9", code[:100].lower())


def _any_of(spaced: str, unspaced: str = "(?!)") -> re.Pattern[str]:
    """Patterns parted by spaces, in which _ is a space. `unspaced` ones may be inside a word."""
    words, pieces = ("|".join(folded(each).split()) for each in (spaced, unspaced))
    words = words.replace("_", "[ -]?").replace("~", r"[^\W\d]*")
    return re.compile(rf"(?<![^\W\d_])(?:{words})(?![^\W\d_])|{pieces}")


# A ~ stands for any ending.
CANCELLED = _any_of(
    "void(ed)? cancel~ canx cxl~ deleted? reversed reversal refunded rejected declined bounced"
    " invalid duplicated? dupe? spoil(t|ed) misdeal~ ignored? disregard scrapped withdrawn"
    " struck_(out|off) crossed_out (do_not|don.?t)_(use|post|import|pay|enter|count)"
    " not_(valid|paid) unpaid (entered_)?in_error"
    " storn~ ungültig gelöscht annul~ anul(ad|at|ow)~ nul[ao] supprimé~ invalid[aeo] estorn~"
    " eliminad[ao] geannuleerd ongeldig vervallen makuler~ mitätöi~ peruttu zrušen~ unieważni~"
    " törölve érvénytelen iptal~ batal dibatalkan hủy άκυρ~ ακυρώ~ отмен~ аннулир~"
    " сторно удал[её]н~ скасован~ анульован~ מבוטל בוטל ملغ~",
    "取消 取り消 無効 キャンセル 作废 作廢 无效 無效 撤销 撤銷 취소 무효 ยกเลิก ❌ 🚫",
)
BARRED = _any_of("(self_)?excluded banned barred deceased gesperrt interdite? excluid[ao]")
STANDS = _any_of(
    "ok(ay)? valid~ paid posted done complete~ approved confirmed settled closed cleared final"
    " active good checked verified entered normal success~ accepted processed recorded new y(es)?"
    " true 1 won wins? lost loss lose push tie gültig bezahlt gebucht erledigt payé~ pagad[ao]"
    " pag(at)?o aprobad[ao] betaald оплачен~ проведен~",
    "✓ ✔ ✅ 有效 有効 正常 完了 完成 정상 완료",
)
YES = _any_of("y(es)? true x 1 ja j wahr oui vrai sí sim да истина", "✓ ✔ ✗ ✘ 是 はい")
NO = _any_of("no? false 0 nein falsch non faux não nee нет ложь", "否 いいえ")
TOTAL = _any_of(
    "((grand|sub|day|daily|sous)_)?(total(s|e|es|t)?|sum) (zwischen|gesamt|end)?summe gesamt"
    " insgesamt summa suma somme soma (sub)?totaal razem celkem összesen toplam yhteensä i_alt"
    " jumlah tổng σύνολο итого? всего разом 合计 合計 总计 總計 小计 小計 総計 합계 총계 รวม"
)

STATUS_HEADING = _any_of(
    "status state statut état estado stato situação durum статус", "状态 狀態 状態 상태"
)
VALID_HEADING = _any_of("valid approved gültig valide válido")
CURRENCY_HEADING = _any_of(
    "currency ccy curr? währung devise monnaie moneda divisa moeda valuta waluta měna валюта",
    "币种 幣種 货币 貨幣 通貨 통화",
)
HOUR_HEADING = _any_of("hours? hr clock time_of_day uhrzeit zeit heure hora ora tijd godzina время")
ZONE_HEADING = _any_of("time_zone tz zeitzone fuseau~ utc_offset")

TENDERS: dict[Tender, re.Pattern[str]] = {
    "cash": _any_of(
        "cash bar(geld)? espèces efectivo contant[ei]? dinheiro kontant gotówka наличные",
        "现金 現金 현금",
    ),
    "check": _any_of(
        "((personal|cashier.?s|bank)_)?(checks?|cheques?) chq chk scheck assegno czek чек",
        "支票 小切手 수표",
    ),
    "card": _any_of(
        "(credit_|debit_|bank_)?card visa master_card amex maestro (kredit|ec_)?karte"
        " carte(_bancaire)? tarjeta carta cartão karta карта",
        "信用卡 刷卡 カード 카드",
    ),
    "wire": _any_of(
        "wire(_transfer)? (bank_)?transfer ach eft sepa überweisung virement transferencia bonifico"
        " przelew перевод",
        "电汇 電匯 转账 轉賬 振込 송금",
    ),
}
NOT_A_TENDER = _any_of(
    "(player.?s?|member.?s?|loyalty|club|id|first|second|third|[1-3][a-z]{2})_card (id|age)_check"
    " check_(id|in|out|with|the|this|that|later|again|age|signature) double_check table_transfer"
    " card_(no|number|lost|[1-3]) (lost|new)_card"
)
"""Phrases in which a tender's word means something else."""


@lru_cache
def _names_of(currency: str) -> frozenset[str]:
    names = [*currency_marks(currency), *_CURRENCY_NAMES.get(currency, "").split()]
    return frozenset(map(folded, names))


_CURRENCIES = frozenset[str]().union(*map(_names_of, _CURRENCY_NAMES))


def is_own_currency(text: str, currency: str) -> bool:
    """For text that stands where a currency would. A local sign that is not listed may be right."""
    tokens = {token for token in _TOKEN.findall(folded(text)) if token not in "()+-.,'’−–/"}
    others = tokens - _names_of(currency) - {folded(currency[:2]), "u", "s"}
    if currency in _CURRENCY_NAMES:
        return not others
    return not any(re.fullmatch("[a-z]{3}", t) or t in _CURRENCIES - {"$"} for t in others)


def other_currency(text: str, currency: str) -> str | None:
    """The first other currency that free text names, leaving out what could be any short word."""
    for token in map(str, _TOKEN.findall(folded(text))):
        if token in _CURRENCIES and token not in _names_of(currency):
            if len(token) == 3 and token.isascii() and token.isalpha() and token != "yen":
                if token.upper() in text or token in ("eur", "usd", "gbp", "chf"):
                    return token.upper()
            elif len(token) > 2 or not token.isalpha():
                return token
    return None


class Layout(NamedTuple):
    """The columns of one kind of sheet."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


LAYOUTS = {
    "players": Layout(("id", "name")),
    "cage": Layout(
        ("slip", "time", "player", "type", "amount"), ("tender", "table", "date", "drawer")
    ),
    "hands": Layout(
        ("table", "hand", "time", "player", "ante", "raise", "card1", "card2", "card3"),
        ("paid", "date", "spot"),
    ),
}


class Header(NamedTuple):
    grid: Grid
    layout: Layout
    row: int
    headings: list[str]
    columns: dict[str, int]

    @property
    def unread(self) -> list[str]:
        read = self.columns.values()
        return [text for at, text in enumerate(self.headings) if text.strip() and at not in read]

    def title(self, at: int) -> str:
        """What to call a column that is not read: its heading, or else its number."""
        heading = " ".join(self.headings[at][:40].split()) if at < len(self.headings) else ""
        return printable(heading) or str(at + 1)

    def is_repeated_in(self, line: Line, currency: str) -> bool:
        """Whether a row is this header again, as at the top of each page. Another is refused."""
        cells = line.cells[: len(self.headings)]
        if not any(cell[:1].isalpha() and _is_heading(cell, currency) for cell in cells):
            return False
        again = _header_at(self.grid, line, self.layout, currency)
        if _missing(again):
            return False
        if again.columns != self.columns:
            cause = f"Row {line.number} is a header with other columns than row {self.row}."
            raise bad_sheet(cause, "Save each part as its own file.")
        return True


def find_header(grids: Sequence[Grid], layout: Layout, currency: str) -> Header:
    nearest = [_nearest(grid, layout, currency) for grid in grids]
    whole = [header for header in nearest if not _missing(header)]
    if len(whole) > 1 and whole[0].grid.tab:
        tabs = ", ".join(quoted(header.grid.tab) for header in whole)
        raise bad_sheet(f"Several tabs have these columns: {tabs}.", "Save each as its own file.")
    if whole:
        _check_no_twins(whole[0], currency)
        return whole[0]
    needs = f"The header needs the columns {', '.join(layout.required)}."
    best = max(nearest, key=lambda header: len(header.columns), default=None)
    if not (best and best.columns):
        raise bad_sheet("The file has no header, or is not CSV, TSV, XLSX, ODS or XLS.", needs)
    missing = ", ".join(_missing(best))
    raise bad_sheet(f"The header in row {best.row} has no column for {missing}.", needs)


def is_another_sheet(grid: Grid, header: Header, currency: str) -> bool:
    """Whether a tab has the header of another kind of sheet, which is for another import."""
    others = (layout for layout in LAYOUTS.values() if layout != header.layout)
    return any(not _missing(_nearest(grid, layout, currency)) for layout in others)


def _nearest(grid: Grid, layout: Layout, currency: str) -> Header:
    """The first row that has every column needed, or else the one that has most."""
    best = Header(grid, layout, 0, [], {})
    # Cut at the wrong separator, a sound file can seem to have its quotes out of place.
    with suppress(*[BadInput] if grid.separator else []):
        for line in islice(grid.lines(), _SEARCHED):
            header = _header_at(grid, line, layout, currency)
            if not _missing(header):
                return header
            if len(header.columns) > len(best.columns):
                best = header
    return best


def _header_at(grid: Grid, line: Line, layout: Layout, currency: str) -> Header:
    keys = [_key(cell, currency) for cell in line.cells[:MOST_COLUMNS]]
    return Header(grid, layout, line.number, line.cells, _match(keys, layout))


@lru_cache(maxsize=4_096)
def _is_heading(cell: str, currency: str) -> bool:
    """Every header names the player, so a row without such a cell is quickly passed."""
    return _key(cell, currency) in _HEADINGS["id"].split()


def _match(keys: list[str], layout: Layout) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column in (*layout.required, *layout.optional):
        for heading in _HEADINGS[column].split():
            if heading in keys and keys.index(heading) not in columns.values():
                columns[column] = keys.index(heading)
                break
    return columns


def _key(heading: str, currency: str) -> str:
    """Only the house's own currency is dropped: "Amount (cents)" must not pass for "Amount"."""
    key = unicodedata.normalize("NFKC", heading[:100]).casefold()
    key = re.sub(r"[^\w$€£¥]|_", "", key)
    for mark in currency_marks(currency):
        key = key.removesuffix(mark.casefold())
    return key


def _missing(header: Header) -> list[str]:
    return [column for column in header.layout.required if column not in header.columns]


def _check_no_twins(header: Header, currency: str) -> None:
    keys = [_key(heading, currency) for heading in header.headings[:MOST_COLUMNS]]
    for column, index in header.columns.items():
        if keys.count(keys[index]) > 1:
            cause = f"The header in row {header.row} has two columns for {column}."
            raise bad_sheet(cause, "Rename or remove one.")
