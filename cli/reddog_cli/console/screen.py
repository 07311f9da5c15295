"""The full-screen console. Textual's palette, screenshots and suspend are turned off."""

import gc
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from reddog_cli.console import layout
from reddog_cli.console.grammar import AGAIN, LineEditor
from reddog_cli.console.layout import draw, rest_of_page
from reddog_cli.console.orders import verb_of, with_staff_ids_masked
from reddog_cli.console.replies import Reply, refusal
from reddog_cli.console.shift import Shift
from reddog_ledger import LedgerError, Unusable

POLL_SECONDS = 0.5
"""How often the ledger is checked for what other terminals have written."""
RETRY_SECONDS = 5.0
"""How long to wait after the ledger could not be read, because each try may be slow."""
READING_SECONDS = 0.1
"""An Esc that comes sooner than this after a refusal was pressed before the refusal was seen."""


class TableWidget(Widget, can_focus=True):
    """One widget takes every key, so that keys typed ahead are obeyed in order."""

    def __init__(self, shift: Shift) -> None:
        super().__init__()
        self._shift, self._editor, self._reply = shift, LineEditor(), Reply()
        self._lines: list[Text] = []
        self._unreadable: Reply | None = None
        self._retry_at = self._refused_at = 0.0
        self.crash: Exception | None = None

    def on_mount(self) -> None:
        self.focus()
        self.set_interval(POLL_SECONDS, self.poll_ledger)

    def on_resize(self) -> None:
        self._redraw()

    def on_key(self, event: events.Key) -> None:
        event.stop()
        with self._noting_a_crash():
            self._take_key(event)

    def _take_key(self, event: events.Key) -> None:
        self._lock_if_idle()
        self._shift.note_activity()
        # A terminal sends Alt as Esc, so Alt is also how Esc and a quick next key arrive.
        if event.key in ("escape", "ctrl+c") or event.key.startswith("alt+"):
            self._escape(pressed_at=event.time)
        if event.key not in ("escape", "ctrl+c"):
            self._press(event.key, event.character if event.is_printable else None)
        self._redraw()

    def on_paste(self, event: events.Paste) -> None:
        """Paste only the first line, without Enter, so that a stray paste cannot play a hand."""
        self._editor.insert("".join(event.text.strip().splitlines()[:1]))
        self._redraw()

    def render_line(self, y: int) -> Strip:
        if y >= len(self._lines):
            return Strip.blank(self.size.width, self.rich_style)
        line, console = self._lines[y], self.app.console
        return Strip(line.render(console)).apply_style(console.get_style(line.style))

    def poll_ledger(self) -> None:
        with self._noting_a_crash():
            self._poll()

    @contextmanager
    def _noting_a_crash(self) -> Iterator[None]:
        """Textual stops at an exception, but does not hand it on to whoever ran the app."""
        try:
            yield
        except Exception as error:
            self.crash = error
            raise

    def _poll(self) -> None:
        self._lock_if_idle()
        if time.monotonic() < self._retry_at:
            return
        before = self._shift.view, self._unreadable
        try:
            self._shift.refresh()
            self._unreadable = None
            if reply := self._shift.poll():
                self._reply = reply
                self._editor.set("")
                self._redraw()
                self.app.bell()
        except LedgerError as error:
            self._unreadable = Reply(f"{error.cause} The screen may be behind.", error=error)
            self._retry_at = time.monotonic() + RETRY_SECONDS
        if before != (self._shift.view, self._unreadable):
            self._redraw()

    def _lock_if_idle(self) -> None:
        if self._shift.lock_if_idle():
            self._reply = Reply()
            self._editor.set("")
            self._redraw()

    def _escape(self, pressed_at: float) -> None:
        """Cancel the question, or else acknowledge the refusal, and clear the line."""
        if not self._shift.question and pressed_at >= self._refused_at + READING_SECONDS:
            self._shift.hold.release()
        self._reply = self._shift.cancel()
        self._editor.set("")

    def _press(self, key: str, character: str | None) -> None:
        editor, asked = self._editor, self._shift.question
        if self._reply.page:
            rest = rest_of_page(self._reply.page, *self.size)
            self._reply = Reply(page=rest if character == AGAIN else ())
            if character == AGAIN:
                return  # It was pressed to turn or close the page, and not to bet.
        if key in ("enter", "ctrl+j"):
            self._submit()
        elif (character in (AGAIN, "?") and not (asked or editor.text)) or (
            character and asked and not editor.text and character.lower() in asked.keys
        ):
            self._send(character)
        elif character:
            editor.insert(character)
        elif key == "tab" and not asked:
            self._complete()
        elif key in ("up", "down") and not asked:
            editor.recall(1 if key == "up" else -1)
        else:
            editor.edit(key)

    def _submit(self) -> None:
        is_command = self._shift.question is None
        line = self._editor.text.strip() if is_command else self._editor.text
        self._editor.set("")
        if not line:
            return
        # Answers are never remembered, nor is a line that may hold a PIN.
        if is_command and verb_of(line) and with_staff_ids_masked(line) == line:
            self._editor.remember(line)
        self._send(line)
        if is_command and isinstance(self._reply.error, Unusable):
            # The line is put back, so that Enter retries it and keys typed ahead cannot skip it.
            self._editor.set(line)

    def _send(self, line: str) -> None:
        self._reply = self._shift.handle_line(line)
        self._unreadable, self._retry_at = None, 0.0
        if self._reply.error:
            self._refused_at = time.monotonic()
            self.app.bell()
        if self._shift.over:
            self.app.exit()

    def _complete(self) -> None:
        line = self._editor.before
        ending = layout.completion(line, layout.known_players(self._shift.view))
        if not ending and layout.wants_a_player(line):
            try:
                found = self._shift.ledger.players(find=line.split()[-1]).players
                ending = layout.completion(line, [each.player for each in found])
            except LedgerError as error:
                self._reply = refusal(error)
        self._editor.insert(ending)

    def _redraw(self) -> None:
        """Only the lines that changed are sent, which keeps a slow link quick."""
        width, height = self.size
        reply = self._reply if self._reply.error else self._unreadable or self._reply
        before, self._lines = self._lines, draw(self._shift, self._editor, reply, width, height)
        for y, line in enumerate(self._lines):
            if len(before) != len(self._lines) or line != before[y]:
                self.refresh(Region(0, y, width, 1))


class Console(App[Unusable], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "quit", priority=True)]
    CSS = """
    Screen { align: center middle; background: #161616; overflow: hidden; }
    TableWidget { width: 100%; height: 100%; max-width: 110; max-height: 30; }
    """

    def __init__(self, shift: Shift) -> None:
        super().__init__()
        self.table = TableWidget(shift)
        # At a crash Textual prints every frame's variables here, with any live seed or PIN.
        self.error_console.quiet = True

    def compose(self) -> ComposeResult:
        yield self.table

    def on_mount(self) -> None:
        if not self.is_headless:
            self.set_interval(POLL_SECONDS, self._leave_if_hung_up)

    def _leave_if_hung_up(self) -> None:
        """Exit when the terminal is gone. Without a SIGHUP, Textual would run on, signed in."""
        if not os.isatty(0):
            self.exit()

    def panic(self, *renderables: RenderableType) -> None:
        """Textual calls this when it cannot decode a key."""
        advice = "Set it to UTF-8, or use --plain. The console reopens on the same hand."
        self.exit(Unusable("console_crashed", "The terminal could not be read.", advice))


def run(shift: Shift) -> int:
    shift.attend()
    console = Console(shift)
    gc.freeze()  # A full collection would otherwise walk all of Textual during a keystroke.
    if fault := console.run(mouse=False) or console.table.crash:
        raise fault
    if console.return_code:
        raise RuntimeError("Textual stopped at an exception of its own.")
    return 0
