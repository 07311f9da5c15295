"""One seeded run: three terminals on one ledger, a clock that jumps, and the model beside them."""

import shutil
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from random import Random
from unittest.mock import patch
from zoneinfo import ZoneInfo

from reddog_ledger import Ledger
from reddog_ledger.values import clock
from tests.simulator import checks
from tests.simulator.clerk import Clerk
from tests.simulator.model import door
from tests.simulator.model.house import DAY, House
from tests.simulator.model.requests import ASKABLE
from tests.simulator.moves import Moves
from tests.simulator.served import through_a_server

ZONES = ("America/Chicago", "Europe/London", "Australia/Lord_Howe", "Asia/Kolkata")
DAY_STARTS = (time(6), time(0), time(4, 30))
# A few days before the clocks change in the first three zones.
OPENINGS = ((2026, 3, 6), (2026, 10, 23), (2026, 4, 3), (2026, 12, 29))
THOROUGH_EVERY = 1_000


class Diverged(AssertionError):
    """The ledger and the model disagree, or the ledger crashed."""


def simulate(location, folder, seed, steps, *, served=False):
    """Gives a tally of what was tried and how it ended, and the hash of the log's last record."""
    with ExitStack() as stack:
        # Keys, nonces and salts come from the seed too, and scrypt is made cheap.
        stack.enter_context(patch("os.urandom", Random(f"keys {seed}").randbytes))
        stack.enter_context(patch("reddog_ledger.service.sign_in._COST", 2))
        run = Simulation(location, Path(folder), seed)
        if served:
            run.open = stack.enter_context(through_a_server(location, run.house, run.random))
        stack.enter_context(run)
        for step in range(1, steps + 1):
            try:
                run.step(thorough=step % THOROUGH_EVERY == 0 or step == steps)
            except Exception as error:
                again = f"python -m tests.simulator --seed {seed} --steps {step}"
                again += " --served" * served
                raise Diverged(
                    f"Seed {seed}, step {step}, {run.doing}: {error}\n{again}"
                ) from error
        return run.tally, run.clerks[0].direct.info().head


class Simulation:
    def __init__(self, location, folder, seed):
        self.open = lambda location, _: (Ledger.open(location, by="pit"), None)
        self.location, self.folder, self.random = location, folder, Random(seed)
        # Apart, so that a check at the last step cannot change what a longer run would do.
        self.sampler = Random(f"checks {seed}")
        zone, starts = self.random.choice(ZONES), self.random.choice(DAY_STARTS)
        opening = datetime(*OPENINGS[ZONES.index(zone)], 12, tzinfo=UTC)
        self.house = House(ZoneInfo(zone), starts, opening)
        self.moves = Moves(self.random, self.house)
        with clock.pretend(opening):
            Ledger.create(location, timezone=zone, day_starts=starts, by="pit").close()
        self.tally, self.refs, self.printed, self.kept = Counter(), [], {}, []
        self.doing = ""

    def __enter__(self):
        self.clerks = [Clerk(self), Clerk(self), Clerk(self, is_tied=True)]
        return self

    def __exit__(self, *_):
        for clerk in self.clerks:
            clerk.ledger.close()

    def step(self, thorough):
        self.house.now += timedelta(seconds=self.random.randint(0, 240))
        clerk = self.random.choice(self.clerks[:2])
        weights = {self.command: 900, self.retry: 30, self.reuse_a_ref: 10, self.mistype: 20}
        weights |= {self.sign_in: 15, self.restart: 8, self.jump_the_clock: 8, self.rebuild: 1}
        weights |= {self.keep_a_checkpoint: 3, self.lose_a_key: 1.5, self.restore: 0.5}
        weights |= {self.ask_the_pit: 40, self.answer_a_request: 20, self.at_a_terminal: 60}
        [action] = self.random.choices(list(weights), list(weights.values()))
        self.doing = action.__name__
        self.tally[action.__name__] += 1
        with clock.pretend(self.house.now):
            action(clerk)
        with clock.pretend(self.house.now):
            self.check(self.sampler.choice(self.clerks).direct, thorough)

    def check(self, ledger, thorough):
        house = self.house
        checks.bankrolls(ledger, house)
        for day in house.closed.keys() - self.printed.keys():
            checks.reports(ledger, house, day)
            self.printed[day] = checks.as_printed(ledger, day)
        if thorough:
            self.doing = "checking everything"
            checks.floor(ledger, house)
            checks.history(ledger, house, self.sampler)
            for day in {*house.closed, *(house.today + DAY * n for n in (-1, 0, 1))}:
                checks.reports(ledger, house, day)
            for day, printed in self.printed.items():
                checks.holds(checks.as_printed(ledger, day), printed, f"closed day {day}")
            checks.audit(ledger, house, self.kept)

    def command(self, clerk):
        clerk.enter(*self.moves.next())

    def at_a_terminal(self, _):
        """On a server, the third terminal is one that may be tied to a table, or revoked."""
        name, arguments = self.moves.next()
        if self.moves.chance(0.1):
            self.restart(self.clerks[2])
        # The model does not keep the table of an entry or a dispute.
        elif not {"position", "entry", "dispute"} & arguments.keys():
            self.clerks[2].enter(name, arguments)

    def ask_the_pit(self, clerk):
        moves = (self.moves.next() for _ in range(20 * bool(self.house.staff)))
        if move := next((move for move in moves if move[0] in ASKABLE), None):
            for _ in range(self.random.choice([1, 1, 1, 2])):
                clerk.ask(*move)
            for _ in range(self.random.choice([0, 0, 3])):
                self.command(clerk)
            if self.moves.chance(0.7):
                self.answer_a_request(self.random.choice(self.clerks[:2]))

    def answer_a_request(self, clerk):
        latest = self.house.requests[-5:]
        waiting = [each for each in latest if each.is_waiting(self.house)]
        if requests := (waiting if self.moves.chance(0.8) else latest):
            clerk.answer(self.random.choice(requests))

    def retry(self, clerk):
        if self.refs:
            clerk.retry(self.random.choice(self.refs[self.random.choice([-1, -20, 0]) :]))

    def reuse_a_ref(self, clerk):
        if self.refs:
            clerk.reuse(self.random.choice(self.refs), *self.moves.next())

    def mistype(self, clerk):
        clerk.mistype(*self.moves.next())

    def sign_in(self, clerk):
        clerk.try_any_pin()

    def restart(self, clerk):
        clerk.ledger.close()
        self.clerks[self.clerks.index(clerk)] = Clerk(self, is_tied=clerk is self.clerks[2])

    def jump_the_clock(self, _):
        hours = self.random.choice([-30, -7, -1, -0.01, 0.3, 5, 11, 26, 26, 80])
        self.house.now += timedelta(hours=hours)

    def rebuild(self, clerk):
        checks.holds(clerk.direct.rebuild().records, clerk.direct.info().records)

    def keep_a_checkpoint(self, clerk):
        if self.house.has_signing_key:
            self.kept = [*self.kept[-3:], clerk.direct.checkpoint().checkpoint]

    def restore(self, clerk):
        """Carry on in a ledger made from a backup or an export, with the keys copied by hand."""
        house, ledger, number = self.house, clerk.direct, self.tally["restore"]
        exported = self.moves.chance(0.3)
        copy = self.folder / f"copy-{number}.{'jsonl' if exported else 'db'}"
        restored = self.folder / f"restored-{number}.db"
        (ledger.export if exported else ledger.backup)(copy)
        checks.holds(Ledger.restore(copy, restored, checkpoints=self.kept).head, ledger.info().head)
        if "://" in self.location:
            return  # moving to the file would end the test of that engine
        for key in filter(Path.exists, map(Path, ledger.info().key_files)):
            shutil.copy(key, f"{restored}{key.suffix}")
        self.location = str(restored)
        for each in list(self.clerks):
            self.restart(each)
        if exported:
            for printed in self.printed.values():
                printed["daily"]["checkpoint"] = None
            for player in house.players.values():
                player.name = player.born = None
            for staff in house.staff.values():
                staff.pin = None
            for manager in door.managers(house):
                self.clerks[0].recover_pin(manager)

    def lose_a_key(self, clerk):
        dealing, signing = map(Path, clerk.direct.info().key_files)
        if self.moves.chance(0.5):
            dealing.unlink(missing_ok=True)
            self.house.dealing_key += 1
        else:
            signing.unlink(missing_ok=True)
            self.house.has_signing_key = False
