"""The whole screen, top to bottom, with what a half-typed line is about to do."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, takewhile

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from reddog_cli.console import felt, orders
from reddog_cli.console.felt import seats
from reddog_cli.console.grammar import LineEditor, card_words, parse
from reddog_cli.console.orders import SEAT_KEYS, VERBS, named_verb, verb_of, with_staff_ids_masked
from reddog_cli.console.replies import Reply
from reddog_cli.console.shift import Shift
from reddog_cli.console.table_view import TableView
from reddog_cli.console.words import entry_in_brief, legal_keys, limits
from reddog_ledger import BadInput, LedgerError
from reddog_ledger.display import printable
from reddog_ledger.parsing import parse_card
from reddog_schemas.base import Card

COLUMNS, ROWS = 80, 24
_USUAL_FOOTER = 5
_ALWAYS = "s seat  u unseat  b buy-in  g guest  tip  correct  h hand  ? help  q quit"
_ACKNOWLEDGE = [("Esc", "when you have read it. Until then, nothing deals or draws.")]
_MEASURING_CONSOLE = Console()


def draw(shift: Shift, editor: LineEditor, reply: Reply, columns: int, rows: int) -> list[Text]:
    """Draw the screen as exactly `rows` lines of `columns` cells."""
    width = _width(columns)
    bottom = footer(shift, editor, reply, width)
    height = max(rows - 1 - len(bottom), 0)
    if columns < COLUMNS or rows < ROWS:
        middle = _wrapped([f"The table needs {COLUMNS}×{ROWS}: enlarge the window."], width)
    elif shift.locked:
        middle = [*[Text()] * (height // 2), Text("LOCKED".center(width), felt.GOLD)]
    elif reply.page:
        rest = rest_of_page(reply.page, columns, rows)
        middle = _wrapped(reply.page[: len(reply.page) - len(rest)], width)
        middle += [Text("Press Space for more.", felt.GOLD)] * bool(rest)
    else:
        middle = _table(shift, "" if shift.question else editor.text, width, height)
    middle = [*middle, *[Text()] * height][:height]
    parts = (
        ([_banner(shift, width)], felt.BANNER),
        (middle, felt.TABLE),
        (bottom, felt.FOOTER),
    )
    return [
        Text.assemble(" ", felt.fitted(line, width), " ", style=style)
        for lines, style in parts
        for line in lines
    ][-rows:]


def rest_of_page(page: tuple[str, ...], columns: int, rows: int) -> tuple[str, ...]:
    """The lines of a page that do not fit on its first screen."""
    room = rows - 1 - _USUAL_FOOTER - 1
    heights = accumulate(len(_wrapped([line], _width(columns))) for line in page)
    return page[max(1, sum(height <= room for height in heights)) :]


def _width(columns: int) -> int:
    return max(columns - 2, 20)


def _banner(shift: Shift, width: int) -> Text:
    view = shift.view
    name = felt.shortened(view.hand.hand if view.hand else view.table.table, 18)
    dealer = "" if shift.locked else f"  Dealer {felt.shortened(shift.ledger.by, 14)}"
    title = "CLOCK IN DOUBT" if view.house.clock_doubt else "RED DOG"
    stakes = limits(view.rules)
    if view.rules != view.table.rules:
        stakes += f", next {limits(view.table.rules).removeprefix('ante ')}"
    return felt.spread_out(Text(f"{title}  {name}  {stakes}"), Text(dealer), width)


def _table(shift: Shift, line: str, width: int, height: int) -> list[Text]:
    """Short of room, the gaps go first and then the top lines, so that the seats always show."""
    view = shift.view
    top = felt.proof(view)
    if view.house.clock_doubt:
        top += wrapped(Text(printable(view.house.clock_doubt), felt.BAD), width)
    upper = felt.upper_half(view, typed_cards(view, line), width)
    room = height - sum(map(bool, top)) - len(upper)
    lower = seats(view, named_bets(view, line), width, room)
    spare = height - len(top) - len(upper) - len(lower)
    top = top if spare >= 0 else list(filter(None, top))
    gaps = [Text()] * (spare > 0), [Text()] * (spare > 1)
    return [*top, *gaps[0], *upper, *gaps[1], *lower][-max(height, 1) :]


def _wrapped(lines: Sequence[str], width: int) -> list[Text]:
    return [part for line in lines for part in wrapped(Text(printable(line)), width)]


def footer(shift: Shift, editor: LineEditor, reply: Reply, width: int) -> list[Text]:
    """Draw the footer. A long reply is never cut: it takes the entries' line, and then grows."""
    message = [part for line in _message(shift, reply) for part in wrapped(line, width)] or [Text()]
    entries = [_entries(shift, width)] * (len(message) == 1)
    return [*entries, *message, _prompt(shift, editor, width), *_keys(shift, editor)]


def wrapped(text: Text, width: int) -> list[Text]:
    return list(text.wrap(_MEASURING_CONSOLE, width))


def _message(shift: Shift, reply: Reply) -> Iterator[Text]:
    unread = None if shift.locked else shift.hold.refusal
    # A doubt of the clock that still stands has its own place, at the top of the table.
    doubt = shift.view.house.clock_doubt
    if unread and (unread.text, unread.error) != (reply.text, reply.error):
        yield _refusal(unread, doubt)
    if reply.error:
        yield _refusal(reply, doubt)
    elif shift.question:
        yield Text(printable(shift.question.about), felt.GOLD)
    elif reply.text:
        yield Text(printable(reply.text))
    for warning in reply.warnings:
        if not (doubt and warning.startswith(doubt)):
            yield Text(f"! {printable(warning)}", felt.GOLD)


def _refusal(reply: Reply, clock_doubt: str | None) -> Text:
    text = reply.text.replace(clock_doubt, "Nothing was entered.") if clock_doubt else reply.text
    return Text(f"✗ {printable(text)}", felt.BAD)


def _entries(shift: Shift, width: int) -> Text:
    """The latest entries, as many as fit whole."""
    line, view = Text(style=felt.QUIET), shift.view
    for entry in () if shift.locked else view.entries:
        brief = printable(entry_in_brief(entry, view.table.table))
        item = Text.assemble((f"#{entry.position}", "bold"), f" {brief}")
        if line and line.cell_len + item.cell_len > width:
            break
        line += item + "  "
    line.rstrip()
    return line


def _prompt(shift: Shift, editor: LineEditor, width: int) -> Text:
    question, cursor = shift.question, len(editor.before)
    line = with_staff_ids_masked(editor.text) if shift.view.house.controls else editor.text
    before, after = printable(line[:cursor]), printable(line[cursor:])
    label = f"{felt.shortened(question.prompt, width // 2)}: " if question else "> "
    if question and question.secret:
        before = after = ""
    offer = ""
    if not (question or after):
        offer = completion(editor.text, known_players(shift.view)).rstrip()
    room = width - cell_len(label) - 2
    if cell_len(before) > room:
        before = before[-room:]
        while cell_len(before) >= room:
            before = before[1:]
        before = f"…{before}"
    ahead = Text(after or f"{offer} ", "" if after else felt.QUIET)
    ahead.stylize("reverse", 0, 1)
    return Text.assemble((label, felt.GOLD), (before, "bold"), ahead, ("Tab" * bool(offer), "dim"))


def _keys(shift: Shift, editor: LineEditor) -> list[Text]:
    if shift.question:
        leave = ("Ctrl-Q", "quit") if shift.locked else ("Esc", "cancel")
        note = "What you type is not shown." * shift.question.secret
        answer = " ".join(shift.question.keys) or "Enter"
        return [_keycaps([(answer, "answer"), leave]), Text(note, felt.QUIET)]
    verb = verb_of(editor.text)
    hint = f"{verb.usage}   {verb.does}" if verb else _ALWAYS
    keys = _ACKNOWLEDGE if shift.hold.refusal else legal_keys(shift.view)
    return [_keycaps(keys), Text(hint, felt.QUIET)]


def _keycaps(keys: Iterable[tuple[str, str]]) -> Text:
    return Text("  ").join(Text.assemble((f" {key} ", felt.KEY), f" {does}") for key, does in keys)


def completion(line: str, players: Iterable[str]) -> str:
    """The text that Tab adds: the common prefix of the commands, or players, that match."""
    head, space, word = line.rpartition(" ")
    if not word or word in SEAT_KEYS or not (wants_a_player(line) or not space):
        return ""
    choices = players if head else [verb.name for verb in VERBS]
    endings = {
        choice[len(word) :] for choice in choices if choice[: len(word)].lower() == word.lower()
    }
    agreed = takewhile(lambda letters: len(set(letters)) == 1, zip(*endings, strict=False))
    return "".join(letters[0] for letters in agreed) + " " * (len(endings) == 1)


def wants_a_player(line: str) -> bool:
    """Whether the word being typed names a player, and is not an amount."""
    verb, words = verb_of(line), line.split()
    if verb is None or len(words) < 2 or line.endswith(" ") or "WHO" not in verb.operands:
        return False
    if verb.name == "ante":
        return len(words) % 2 == (not named_verb(line))
    if verb.name == "pass":
        return len(words) < 4
    return len(words) == 2 or verb.name in ("raise", "seat", "unseat")


def known_players(view: TableView) -> set[str]:
    return {*view.balances, *(player for line in view.last_hands for player in line.players)}


def typed_cards(view: TableView, line: str) -> tuple[Card, ...]:
    """The physical cards that Enter would put on the table, as far as they have been typed."""
    verb, cards = verb_of(line), []
    if verb and verb.name in view.actions and view.table.rules.cards == "physical":
        room = {"deal": 2, "draw": 1}.get(verb.name, 0)
        with suppress(BadInput):
            for word in card_words(line.split()[1:])[:room]:
                cards.append(parse_card(word))
    return tuple(cards)


def named_bets(view: TableView, line: str) -> set[str]:
    """The players and spots that the line names, so that a wrong seat shows before Enter."""
    with suppress(LedgerError):
        match parse(line, view.house.currency):
            case orders.Antes(bets) | orders.Raises(bets):
                return {view.key(bettor) for bettor, _ in bets}
            case orders.BuyIn(who) | orders.Tip(who) | orders.Sit(who) | orders.Carry(_, who):
                return {view.player(who)}
            case orders.Transfer(who, to):
                return {view.player(who), view.player(to)}
            case orders.Leave(several):
                return set(map(view.player, several))
    return set()
