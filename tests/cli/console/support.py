"""Three ways to sit at the console: without a screen, under Textual's pilot, and on a pty."""

import asyncio
import os
import select
import subprocess
import termios
import time
from contextlib import contextmanager
from pathlib import Path

from reddog_cli.console.screen import READING_SECONDS, Console
from reddog_cli.console.shift import Shift
from reddog_cli.console.table_view import key_of
from reddog_ledger import Unusable
from tests.support import PROGRAM, dollars

SEVEN = ("ann", "bo", "cy", "di", "ed", "flo", "gus")
_KEYS = {"\r": "enter", " ": "space", "\t": "tab", "\x1b": "escape", "\b": "backspace", "↑": "up"}


def fill_the_table(ledger, table):
    for player in SEVEN[2:]:
        ledger.add_player(player)
        ledger.buy_in(player, dollars(1_000))
    ledger.seat_players(table, SEVEN)


def say(shift, *lines):
    """Insist that every line works, and give the last reply."""
    for line in lines:
        reply = shift.handle_line(line)
        assert reply.error is None, f"{line}: {reply.text}"
    return reply


def attended(ledger, table="T1"):
    shift = Shift(ledger, table)
    shift.attend()
    return shift


def turned_down(shift, line):
    """Insist that the line is refused, acknowledge that, and give the refusal's code."""
    error = shift.handle_line(line).error
    shift.hold.release()
    assert error, line
    return error.code


def antes(ledger, table="T1"):
    return {key_of(seat): seat.ante / 100 for seat in ledger.latest_hand(table).seats}


def lose_an_answer(monkeypatch, ledger, name, *, written):
    real, lost = getattr(ledger, name), []

    def once(*args, **kwargs):
        if lost:
            return real(*args, **kwargs)
        lost.append(written and real(*args, **kwargs))
        raise Unusable("connection_lost", "The connection was lost.")

    monkeypatch.setattr(ledger, name, once)


class Dealer:
    def __init__(self, pilot):
        self.pilot = pilot

    async def types(self, keys):
        await self.pilot.press(*(_KEYS.get(key, key) for key in keys))
        return self.sees

    async def acknowledges(self):
        await asyncio.sleep(READING_SECONDS)
        return await self.types("\x1b")

    @property
    def sees(self):
        table = self.pilot.app.table
        return "\n".join(strip.text for strip in table.render_lines(table.size.region))

    def row(self, player):
        return next(line for line in self.sees.splitlines() if f"  {player} " in line).split()


def at_the_screen(ledger, table, scene, size=(80, 24), idle_seconds=0):
    """Run `scene`, a coroutine function that is given a `Dealer`."""

    async def run():
        shift = Shift(ledger, table, idle_seconds)
        shift.attend()
        async with Console(shift).run_test(size=size) as pilot:
            await pilot.pause()
            return await scene(Dealer(pilot))

    return asyncio.run(run())


class Terminal:
    def __init__(self, descriptor, process):
        self._descriptor, self.process, self.received = descriptor, process, b""

    def send(self, keys):
        os.write(self._descriptor, keys.encode())

    def hang_up(self):
        with Path(os.devnull).open() as nothing:
            os.dup2(nothing.fileno(), self._descriptor)

    def read(self, patience):
        """Whether anything came in time."""
        if not select.select([self._descriptor], [], [], patience)[0]:
            return False
        try:
            chunk = os.read(self._descriptor, 1 << 16)
        except OSError:
            chunk = b""
        self.received += chunk
        return bool(chunk)

    def wait_for(self, text, patience=60):
        start, deadline = len(self.received), time.monotonic() + patience
        while text.encode() not in self.received[start:]:
            assert self.read(max(0, deadline - time.monotonic())), self.received[-2_000:]


@contextmanager
def on_a_pty(*arguments, **variables):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    environment = os.environ | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | variables
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    command = [*PROGRAM, "console", *arguments]
    process = subprocess.Popen(command, env=environment, start_new_session=True, **streams)
    os.close(theirs)
    try:
        yield Terminal(ours, process)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
