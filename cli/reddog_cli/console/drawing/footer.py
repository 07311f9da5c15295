"""The bottom of the screen: the last reply, the line being typed, and the keys."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from reddog_cli.console import preview
from reddog_cli.console.drawing import styles
from reddog_cli.console.line_editor import LineEditor
from reddog_cli.console.replies import Reply
from reddog_cli.console.shift import Shift
from reddog_cli.console.verbs import verb_of, with_staff_ids_masked
from reddog_cli.console.words import entry_in_brief, legal_keys
from reddog_ledger.display import printable

_ALWAYS = "s seat  u unseat  b buy-in  g guest  tip  correct  h hand  ? help  q quit"
_ACKNOWLEDGE = [("Esc", "when you have read it. Until then, nothing deals or draws.")]
_MEASURING_CONSOLE = Console()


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
        yield Text(printable(shift.question.about), styles.GOLD)
    elif reply.text:
        yield Text(printable(reply.text))
    for warning in reply.warnings:
        if not (doubt and warning.startswith(doubt)):
            yield Text(f"! {printable(warning)}", styles.GOLD)


def _refusal(reply: Reply, clock_doubt: str | None) -> Text:
    text = reply.text.replace(clock_doubt, "Nothing was entered.") if clock_doubt else reply.text
    return Text(f"✗ {printable(text)}", styles.BAD)


def _entries(shift: Shift, width: int) -> Text:
    """The latest entries, as many as fit whole."""
    line, view = Text(style=styles.QUIET), shift.view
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
        note = "What you type is not shown." * shift.question.secret
        return [_keycaps([("Enter", "answer"), leave]), Text(note, styles.QUIET)]
    verb = verb_of(editor.text)
    hint = f"{verb.usage}   {verb.does}" if verb else _ALWAYS
    keys = _ACKNOWLEDGE if shift.hold.refusal else legal_keys(shift.view)
    return [_keycaps(keys), Text(hint, styles.QUIET)]


def _keycaps(keys: Iterable[tuple[str, str]]) -> Text:
    return Text("  ").join(
        Text.assemble((f" {key} ", styles.KEY), f" {does}") for key, does in keys
    )
