"""The console a line at a time, for pipes and for screen readers."""

import io
import os
import sys
from getpass import getpass

from reddog_cli import terminal
from reddog_cli.console import words
from reddog_cli.console.grammar import LONGEST_LINE
from reddog_cli.console.replies import Question, Reply
from reddog_cli.console.shift import Shift
from reddog_ledger import Unusable


def run(shift: Shift) -> int:
    """Play until the input ends. The status is 0 unless a piped line found the ledger unusable."""
    typing = bool(sys.stdin and sys.stdin.isatty())
    if typing:
        shift.ask_for_sign_in()
    else:
        # A prompt would read the pipe's commands as PINs, and lock the dealer's id.
        shift.ledger.require_sign_in()
    if isinstance(sys.stdin, io.TextIOWrapper):
        encoding = sys.stdin.encoding if typing else "utf-8"
        sys.stdin.reconfigure(encoding=encoding, errors="surrogateescape", newline=None)
    if not shift.locked:
        _look(shift)
    status = 0
    while not shift.over and (line := _next_line(shift.question, typing)) is not None:
        was_locked, was_live = shift.locked, shift.view.live
        if shift.question and not line:
            shift.cancel()
            terminal.warn(["Cancelled."])
            continue
        reply = shift.handle_line(line)
        _tell(shift, reply)
        if was_locked and not shift.locked:
            _look(shift)
        elif reply.hand and reply.hand.status == "betting" and reply.hand.commitment:
            is_new = not was_live or was_live.hand != reply.hand.hand
            terminal.say([f"{reply.hand.hand} commitment {reply.hand.commitment}"] * is_new)
        if reply.error and not typing:
            shift.cancel()  # A pipe gets no second try at a PIN: its next line is a command.
            status = reply.error.exit_status if isinstance(reply.error, Unusable) else status
    if shift.question and not shift.locked:
        terminal.warn([f"Not done, for want of an answer. {shift.question.about}"])
    return status


def _look(shift: Shift) -> None:
    terminal.say(words.table_in_words(shift.view, shift.ledger.by))
    terminal.say(filter(None, [shift.view.house.clock_doubt]))
    terminal.say([f"{words.next_keys(shift.view)}. Type ? for help."])


def _tell(shift: Shift, reply: Reply) -> None:
    if reply.hand:
        terminal.say(words.hand_in_words(shift.view, reply.hand))
    (terminal.warn if reply.error else terminal.say)(filter(None, [reply.text, *reply.page]))


def _next_line(question: Question | None, typing: bool) -> str | None:
    """Read the next command or answer, or return None when the input has ended."""
    if question is None:
        return _read_line()
    if not typing and (answer := os.environ.get(question.variable)):
        return answer
    if typing and question.secret:
        try:
            return getpass(f"{question.prompt}: ")
        except (EOFError, UnicodeError):
            return None
    terminal.say([f"{question.about.rstrip('.')}. {question.prompt}?"])
    return _read_line()


def _read_line() -> str | None:
    """Read a line. Of an overlong one, keep only enough for the parser to refuse it."""
    enough = LONGEST_LINE + len("\ufeff\n")
    line = piece = sys.stdin.readline(enough) if sys.stdin else ""
    while piece and not piece.endswith("\n"):
        piece = sys.stdin.readline(enough)
    return line.removeprefix("\ufeff").removesuffix("\n") if line else None
