"""The dealer's edge of the table: the last reply, the line being typed, and the keys."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from reddog_cli.console import foresight
from reddog_cli.console.drawing import ink
from reddog_cli.console.entry import Entry
from reddog_cli.console.replies import Reply
from reddog_cli.console.shift import Shift
from reddog_cli.console.verbs import verb_of
from reddog_cli.console.words import legal_keys
from reddog_ledger.text import printable

HEIGHT = 5
_ALWAYS = "s seat  u unseat  b buy-in  tip  void  correct  dealer  ? help  q quit"
_MEASURE = Console()


def rail(shift: Shift, entry: Entry, reply: Reply, width: int) -> list[Text]:
    """Its first line is empty, unless a long reply needs it."""
    return [*_message(shift, reply, width), _prompt(shift, entry, width), *_keys(shift, entry)]


def wrapped(text: Text, width: int) -> list[Text]:
    return list(text.wrap(_MEASURE, width))


def _message(shift: Shift, reply: Reply, width: int) -> list[Text]:
    if reply.error:
        text = Text(f"✗ {printable(reply.text)}", ink.BAD)
    elif shift.question:
        text = Text(printable(shift.question.about), ink.GOLD)
    else:
        text = Text(printable(reply.text))
    first, *rest = wrapped(text, width)
    return [first, Text(" ").join(rest)] if rest else [Text(), first]


def _prompt(shift: Shift, entry: Entry, width: int) -> Text:
    question, before, after = shift.question, printable(entry.before), printable(entry.after)
    label = f"{ink.shortened(question.prompt, width // 2)}: " if question else "> "
    if question and question.secret:
        before = after = ""
    offer = ""
    if not (question or after):
        offer = foresight.completion(entry.text, foresight.known_players(shift.felt)).rstrip()
    room = width - cell_len(label) - 2
    if cell_len(before) > room:
        before = before[-room:]
        while cell_len(before) >= room:
            before = before[1:]
        before = f"…{before}"
    ahead = Text(after or f"{offer} ", "" if after else ink.QUIET)
    ahead.stylize("reverse", 0, 1)
    return Text.assemble((label, ink.GOLD), (before, "bold"), ahead, ("Tab" * bool(offer), "dim"))


def _keys(shift: Shift, entry: Entry) -> list[Text]:
    if shift.question:
        leave = ("Ctrl-Q", "quit") if shift.locked else ("Esc", "cancel")
        note = "The PIN is not shown as you type." * shift.question.secret
        return [_keycaps([("Enter", "answer"), leave]), Text(note, ink.QUIET)]
    verb = verb_of(entry.text)
    hint = f"{verb.usage}   {verb.does}" if verb else _ALWAYS
    return [_keycaps(legal_keys(shift.felt)), Text(hint, ink.QUIET)]


def _keycaps(keys: Iterable[tuple[str, str]]) -> Text:
    return Text("  ").join(Text.assemble((f" {key} ", ink.KEY), f" {does}") for key, does in keys)
