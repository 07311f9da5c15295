"""The bottom of the screen: the last reply, the line being typed, and the keys."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from reddog_cli.console import preview
from reddog_cli.console.drawing import styles
from reddog_cli.console.line_editor import LineEditor
from reddog_cli.console.replies import Reply
from reddog_cli.console.shift import Shift
from reddog_cli.console.verbs import verb_of
from reddog_cli.console.words import legal_keys
from reddog_ledger.display import printable

HEIGHT = 5
_ALWAYS = "s seat  u unseat  b buy-in  tip  void  correct  dealer  ? help  q quit"
_MEASURING_CONSOLE = Console()


def footer(shift: Shift, editor: LineEditor, reply: Reply, width: int) -> list[Text]:
    """Draw the footer. Its first line is empty, unless a long reply needs it."""
    return [*_message(shift, reply, width), _prompt(shift, editor, width), *_keys(shift, editor)]


def wrapped(text: Text, width: int) -> list[Text]:
    return list(text.wrap(_MEASURING_CONSOLE, width))


def _message(shift: Shift, reply: Reply, width: int) -> list[Text]:
    if reply.error:
        text = Text(f"✗ {printable(reply.text)}", styles.BAD)
    elif shift.question:
        text = Text(printable(shift.question.about), styles.GOLD)
    else:
        text = Text(printable(reply.text))
    first, *rest = wrapped(text, width)
    return [first, Text(" ").join(rest)] if rest else [Text(), first]


def _prompt(shift: Shift, editor: LineEditor, width: int) -> Text:
    question, before, after = shift.question, printable(editor.before), printable(editor.after)
    label = f"{styles.shortened(question.prompt, width // 2)}: " if question else "> "
    if question and question.secret:
        before = after = ""
    offer = ""
    if not (question or after):
        offer = preview.completion(editor.text, preview.known_players(shift.view)).rstrip()
    room = width - cell_len(label) - 2
    if cell_len(before) > room:
        before = before[-room:]
        while cell_len(before) >= room:
            before = before[1:]
        before = f"…{before}"
    ahead = Text(after or f"{offer} ", "" if after else styles.QUIET)
    ahead.stylize("reverse", 0, 1)
    return Text.assemble(
        (label, styles.GOLD), (before, "bold"), ahead, ("Tab" * bool(offer), "dim")
    )


def _keys(shift: Shift, editor: LineEditor) -> list[Text]:
    if shift.question:
        leave = ("Ctrl-Q", "quit") if shift.locked else ("Esc", "cancel")
        note = "The PIN is not shown as you type." * shift.question.secret
        return [_keycaps([("Enter", "answer"), leave]), Text(note, styles.QUIET)]
    verb = verb_of(editor.text)
    hint = f"{verb.usage}   {verb.does}" if verb else _ALWAYS
    return [_keycaps(legal_keys(shift.view)), Text(hint, styles.QUIET)]


def _keycaps(keys: Iterable[tuple[str, str]]) -> Text:
    return Text("  ").join(
        Text.assemble((f" {key} ", styles.KEY), f" {does}") for key, does in keys
    )
