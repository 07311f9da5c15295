"""Three ways to sit at the console: without a screen, under Textual's pilot, and on a pty."""

import asyncio
import os
import select
import subprocess
import termios
import time
from contextlib import contextmanager
from pathlib import Path

from reddog_cli.console.screen import Console
from reddog_cli.console.shift import Shift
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


def antes(ledger, table="T1"):
    return {seat.player: seat.ante / 100 for seat in ledger.latest_hand(table).seats}


class Dealer:
    def __init__(self, pilot):
        self.pilot = pilot

    async def types(self, keys):
        await self.pilot.press(*(_KEYS.get(key, key) for key in keys))
        return self.sees

    @property
    def sees(self):
        return "\n".join(strip.text for strip in self.pilot.app.screen._compositor.render_strips())

    def row(self, player):
        return next(line for line in self.sees.splitlines() if f"  {player} " in line).split()


def at_the_screen(ledger, table, scene, size=(80, 24)):
    """Run `scene`, a coroutine function that is given a `Dealer`."""

    async def run():
        shift = Shift(ledger, table)
        shift.ask_for_sign_in()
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
