"""One terminal: it gives each command to the ledger and to the model, and compares the two."""

from contextlib import suppress
from typing import NamedTuple

from reddog_ledger import Approver, BadInput, Correction, LedgerError, count_of
from reddog_ledger.store import log
from tests.simulator.checks import holds
from tests.simulator.model import COMMANDS, controls, door
from tests.simulator.model.house import Refusal
from tests.simulator.moves import CHIP, STAFF
from tests.simulator.sheets import write_sheet

APPROVED = door.TAKES_TWO | controls.MAY_TAKE_TWO
DOUBTS = ("large", "exceeds", "early", "uncounted", "repeat", "namesake", "odds")
AS_OF_NOW = ("age_hours", "warnings", "checkpoint", "win", "over_short")
"""What a repeat may answer otherwise: claims age, lost keys are replaced, hands are mended."""
DEALING = ("seeded", "physical")
MISTYPED = {
    "amount": (-1, 10**11 + 1, 2.5, "5", True),
    "player": ("", "a b", "x" * 65, "\x1b[2J"),
    "tender": ("gold",),
    "spot": ("3", "2/2"),
    "document": ("", "two\nlines"),
    "card": ("1h", "hh"),
    "cards": (["5h", "11c"],),
    "reason": ("", " ", "x" * 2_001, "two\nlines", "\ud800"),
    "role": ("king",),
    "pin": ("1",),
}


class Used(NamedTuple):
    ref: str
    name: str
    arguments: dict
    """As they were typed, since an id in another case makes another command."""
    answer: dict


class Clerk:
    def __init__(self, run):
        self.run, self.house, self.random, self.chance = (
            run,
            run.house,
            run.random,
            run.moves.chance,
        )
        self.ledger = run.open(run.location, by="pit")
        self.direct = getattr(self.ledger, "beside", self.ledger)
        """For the checks, since a server shows each role only its part of the books."""
        self.terminal = door.Terminal("pit", is_served=self.direct is not self.ledger)

    def enter(self, name, arguments):
        """A doubt is as a rule accepted at a second try. Some are accepted before they arise."""
        accept = self.random.sample(DOUBTS, 3) if self.chance(0.1) else []
        while (doubts := self._enter(name, arguments, accept)) and self.chance(0.7):
            accept += doubts if self.chance(0.8) else [self.random.choice(DOUBTS)]

    def _enter(self, name, arguments, accept):
        """Gives the doubts for which it was refused."""
        # A refused command must not use up its ref, so the next one is given the same.
        ref = f"slip {len(self.run.refs)}" if self.chance(0.5) else None
        approver, before = self._find_people(name, arguments), self._head()
        typed = self._in_any_case(arguments)
        answer, refused = self._send(name, {"accept": accept} | typed, approver, ref)
        doubted = controls.doubts_the_clock(self.house, name, arguments)
        if refused == ("clock_in_doubt",):
            # It may come before or after any other refusal.
            return holds(doubted, True, "the doubt of the clock")
        try:
            proved = door.admit(self.house, name, arguments, approver)
            change = COMMANDS[name](self.house, **arguments)
            doubts = next(change) or {}
            accepted = controls.check(self.house, name, arguments, approver, doubts, accept)
        except Refusal as refusal:
            holds(refused, refusal.args, "refusal")
            self.run.tally.update(f"{kind} doubted" for kind in refused[1:])
            return refused[1:]
        holds(refused, (), "refusal")
        holds(self._accepted_after(before), accepted, "the doubts logged as accepted")
        self.run.tally.update(f"{kind} accepted" for kind in sorted(accepted))
        if answer.get("position", True):
            holds(doubted, False, "the doubt of the clock")
            door.forgive(proved)
            self.house.write()
        try:
            change.send(answer)
        except StopIteration as done:
            holds(answer, done.value)
        if ref and answer.get("position", True):  # a sheet with nothing new writes nothing
            self.run.refs.append(Used(ref, name, typed, answer))
        return None

    def retry(self, used):
        if any(
            row.get("time", self.house.now) > self.house.now
            for row in used.arguments.get("rows", ())
        ):
            return  # the clock has gone back, and the sheet is now from the future
        answer = self._again(used.name, used.arguments, used.ref, ())
        if answer:
            holds(answer, {k: v for k, v in used.answer.items() if k not in AS_OF_NOW})

    def reuse(self, used, name, arguments):
        if used.arguments.get("amount") and self.chance(0.5):
            name, arguments = used.name, used.arguments | {"amount": used.arguments["amount"] + 1}
        elif name[:4] == used.name[:4] or "rows" in arguments:
            return  # it might be the very same request, or a faulty sheet
        self._again(name, arguments, used.ref, ("ref_reused",))

    def mistype(self, name, arguments):
        for key in (key for key in arguments if key in MISTYPED and arguments[key] not in DEALING):
            wrong = arguments | {key: self.random.choice(MISTYPED[key])}
            before = self._head()
            self.run.doing = f"{name}({wrong})"
            # An id is read against the register, which comes after other checks.
            with suppress(LedgerError if key == "player" else BadInput):
                getattr(self.ledger, name)(**self._spelled(wrong))
                raise AssertionError("it was not refused")
            holds(self._head(), before, "head after a refusal")

    def try_any_pin(self):
        staff = self.random.choice(STAFF)
        if self.chance(0.1):
            self.recover_pin(staff)
        right = self.house.staff[staff].pin if staff in self.house.staff else "none"
        for _ in range(self.random.choice([1, 1, 1, 5])):
            self._sign_in(staff, self.random.choice([right, None, "wrong", "wrong", "wrong"]))

    def recover_pin(self, staff):
        self._take_turn()
        _, refused = self._attempt("recover_pin", {"manager": staff, "pin": "recovered"})
        holds(refused, door.recover_pin(self.house, staff, "recovered"), "refusal")

    def _again(self, name, arguments, ref, expected):
        approver, before = self._find_people(name, arguments), self._head()
        answer, refused = self._send(name, arguments, approver, ref)
        try:
            door.admit(self.house, name, arguments, approver)
        except Refusal as refusal:
            expected = refusal.args
        holds(refused, expected, "refusal")
        if answer:
            holds(self._head(), before, "head after a retry")
        return answer

    def _find_people(self, name, arguments):
        """As a rule, sign in someone who may do this, and give an approver if it needs one."""
        house, by = self.house, self.terminal.by
        able = [id for id, staff in house.staff.items() if staff.can_sign_in(house.now)]
        allowed = [id for id in able if door.may(house, id, name, arguments)]
        ready = by in allowed and (self.terminal.signed_in or 0) >= house.staff[by].pin_set
        if allowed and not ready and self.chance(0.95):
            by = self.random.choice(allowed)
            self._sign_in(by, house.staff[by].pin)
        self._take_turn()
        needed = door.takes_two(name, arguments) or controls.takes_two(house, name, arguments)
        if name not in APPROVED or self.chance(0.05 if needed and house.staff else 0.8):
            return None
        senior = [id for id in able if id != by and house.staff[id].role in door.APPROVING]
        id = self.random.choice(senior if senior and self.chance(0.9) else STAFF)
        right = id in house.staff and self.chance(0.95)
        return id, house.staff[id].pin if right else self.random.choice([None, "wrong"])

    def _sign_in(self, staff, pin):
        self._take_turn()
        _, refused = self._attempt("sign_in", {"staff": staff, "pin": pin})
        try:
            door.sign_in(self.house, staff, pin)
        except Refusal as refusal:
            holds(refused, refusal.args, "refusal")
        else:
            holds(refused, (), "refusal")

    def _take_turn(self):
        self.house.terminal, self.house.tick = self.terminal, self.house.tick + 1

    def _send(self, name, arguments, approver, ref):
        second = {"approver": Approver(*approver)} if approver else {}
        return self._attempt(name, self._spelled(arguments) | second | {"ref": ref})

    def _attempt(self, name, arguments):
        """The answer, or else the refusal's code and doubts. That must have written nothing."""
        self.run.doing, before = f"{name}({arguments})", self._head()
        try:
            answer = getattr(self.ledger, name)(**arguments)
        except LedgerError as error:
            self.run.tally[name, error.code] += 1
            holds(self._head(), before + self._logged_by(error), f"head after {error.code}")
            return None, (error.code, *error.accept)
        self.run.tally[name, "done"] += 1
        return answer and answer.model_dump(), ()

    def _logged_by(self, error):
        """A wrong PIN is logged, after the record that begins or ends a doubt of the clock."""
        return (error.code == "wrong_pin") * (1 + (self.house.doubted != self.house.clock_in_doubt))

    def _in_any_case(self, arguments):
        house, typed = self.house, dict(arguments)
        for key, known in [
            ("player", house.players),
            ("table", house.tables),
            ("hand", house.hands),
        ]:
            if arguments.get(key) in known and self.chance(0.1):
                typed[key] = arguments[key].swapcase()
        return typed

    def _spelled(self, arguments):
        """As a person might give them: rows in a file, a tray stack by stack."""
        spelled = dict(arguments)
        if "rows" in arguments:
            spelled["file"] = write_sheet(self.run.folder / "sheet.csv", spelled.pop("rows"))
        if "correction" in arguments:
            spelled["correction"] = Correction(**arguments["correction"])
        if (arguments.get("tray") or 0) > 5_000_00:
            spelled["tray"] = count_of([(CHIP, arguments["tray"] // CHIP)])
        return spelled

    def _head(self):
        with self.direct._direct() as direct, direct.books.db.reading():
            return log.head(direct.books.db).position

    def _accepted_after(self, position):
        with self.direct._direct() as direct, direct.books.db.reading():
            lines = log.lines(direct.books.db, position, position + log.PAGE)
        records = (log.decode(position, body) for position, _, _, body, _ in lines)
        return {doubt.kind for record in records for doubt in record.accepted or ()}
