"""The console a line at a time, for pipes and for screen readers."""

import io
import os
import select
import sys
from getpass import getpass

from reddog_cli import terminal
from reddog_cli.console import words
from reddog_cli.console.grammar import LONGEST_LINE
from reddog_cli.console.replies import Question, Reply
from reddog_cli.console.shift import Shift
from reddog_ledger import BadInput, NextStep, Refused

_POLL_SECONDS = 0.5
_ACKNOWLEDGE = "Nothing deals or draws until you type ok."


def run(shift: Shift) -> int:
    """Play until the input ends, and give the exit status."""
    typing = bool(sys.stdin and sys.stdin.isatty())
    if typing:
        shift.attend()
    else:
        _check_a_pipe_can_play(shift)
    if isinstance(sys.stdin, io.TextIOWrapper):
        encoding = sys.stdin.encoding if typing else "utf-8"
        sys.stdin.reconfigure(encoding=encoding, errors="surrogateescape", newline=None)
    if not shift.locked:
        _look(shift)
    return _converse(shift) if typing else _obey_a_pipe(shift)


def _check_a_pipe_can_play(shift: Shift) -> None:
    if not shift.view.table.open:
        name = shift.view.table.table
        raise Refused("table_closed", f"{name} is closed.", steps=[NextStep("table open", (name,))])
    # A prompt would read the pipe's commands as PINs, and lock the dealer's id.
    shift.ledger.require_sign_in()


def _obey_a_pipe(shift: Shift) -> int:
    """Stop at the first refusal, as the lines after it were written for a hand that it changed."""
    while not shift.over and (line := _next_line(shift.question, typing=False)) is not None:
        was_asked = shift.question is not None
        if error := _play(shift, line).error:
            shift.cancel()
            return error.exit_status
        if was_asked and not line:
            return BadInput.exit_status
    return BadInput.exit_status if _warn_if_unanswered(shift) else 0


def _converse(shift: Shift) -> int:
    typed_ahead = False
    while not shift.over and (line := _next_line(shift.question, typing=True)) is not None:
        if shift.lock_if_idle():
            terminal.warn(["The console locked itself while idle. That line was not carried out."])
        elif shift.question or line.strip().lower() != "ok":
            _play(shift, line)
        elif not typed_ahead:
            shift.hold.release()
            terminal.say([words.next_keys(shift.view)])
        _await_an_answer(shift)
        # An "ok" that is waiting before the request for it is printed has been typed ahead.
        typed_ahead = bool(select.select([sys.stdin], [], [], 0)[0])
        if shift.hold.refusal and not (shift.question or shift.over):
            terminal.warn([_ACKNOWLEDGE])
    _warn_if_unanswered(shift)
    return 0


def _warn_if_unanswered(shift: Shift) -> bool:
    if shift.question is None or shift.locked:
        return False
    terminal.warn([f"Not done, for want of an answer. {shift.question.about}"])
    return True


def _await_an_answer(shift: Shift) -> None:
    """Wait for an answer from elsewhere, until it comes or a line is typed."""
    if shift.question and shift.question.awaited:
        terminal.say([f"{shift.question.prompt}. An empty line takes the request back."])
    while shift.question and shift.question.awaited:
        if select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
            return
        if reply := shift.poll():
            _tell(shift, reply)


def _play(shift: Shift, line: str) -> Reply:
    was_locked, was_live = shift.locked, shift.view.live
    if shift.question and not line:
        reply = shift.cancel()
        terminal.warn([reply.text])
        return reply
    reply = shift.handle_line(line)
    _tell(shift, reply)
    if was_locked and not shift.locked:
        _look(shift)
    elif reply.hand and reply.hand.status == "betting" and reply.hand.commitment:
        is_new = not was_live or was_live.hand != reply.hand.hand
        terminal.say([f"{reply.hand.hand} commitment {reply.hand.commitment}"] * is_new)
    return reply


def _look(shift: Shift) -> None:
    terminal.say(words.table_in_words(shift.view, shift.ledger.by))
    terminal.say(filter(None, [shift.view.house.clock_doubt]))
    terminal.say([f"{words.next_keys(shift.view)}. Type ? for help."])


def _tell(shift: Shift, reply: Reply) -> None:
    if reply.hand:
        terminal.say(words.hand_in_words(shift.view, reply.hand))
    said = " ".join([reply.text, *reply.warnings]).strip()
    (terminal.warn if reply.error else terminal.say)(filter(None, [said, *reply.page]))


def _next_line(question: Question | None, typing: bool) -> str | None:
    """Read the next command or answer, or return None when the input has ended."""
    if question is None or question.awaited:
        return _read_line()
    if not typing and (answer := os.environ.get(question.variable)):
        return answer
    if typing and question.secret:
        terminal.say([question.about] * (question.after is None))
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
