"""One terminal: it gives each command to the ledger and to the model, and compares the two."""

from contextlib import suppress
from copy import copy
from typing import NamedTuple

from reddog_ledger import Approver, BadInput, Correction, Ledger, LedgerError, count_of
from reddog_ledger.store import log
from tests.simulator.checks import holds
from tests.simulator.model import COMMANDS, controls, door
from tests.simulator.model.house import Refusal
from tests.simulator.model.requests import ASKABLE, Request
from tests.simulator.moves import CHIP, STAFF
from tests.simulator.sheets import write_sheet

DOUBTS = ("large", "exceeds", "early", "uncounted", "repeat", "namesake", "odds", "chips")
AS_OF_NOW = (
    "age_hours",
    "warnings",
    "cautions",
    "checkpoint",
    "win",
    "over_short",
    "token",
    "path",
)
AS_OF_NOW += ("tray_over_short", "reversed", "since_last_check")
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


class _Unsent(Ledger):
    """Each method that writes gives its command."""

    def __init__(self):
        pass

    def execute(self, command, **_):
        return command


class Clerk:
    def __init__(self, run, is_tied=False):
        self.run, self.house, self.random, self.chance = (
            run,
            run.house,
            run.random,
            run.moves.chance,
        )
        self.ledger, registration = run.open(run.location, is_tied)
        self.direct = getattr(self.ledger, "beside", self.ledger)
        """For the checks, since a server shows each role only its part of the books."""
        self.terminal = door.Terminal("pit", registration)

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
            door.admit(self.house, name, arguments, approver)
            self.house.accept = accept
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
            self.house.write()
            self.house.changed = self.house.tick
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

    def ask(self, name, arguments):
        house, accept = self.house, self.random.sample(DOUBTS, self.random.choice([0, 7]))
        self._find_people(name, arguments)
        is_a_dealer = getattr(house.staff.get(self.terminal.by), "role", None) == "dealer"
        if name == "reverse" and is_a_dealer and self.terminal.registration:
            return None  # The model does not keep the table of an entry, which that hangs on.
        command = getattr(_Unsent(), name)(**self._spelled(arguments))
        answer, refused = self._attempt("ask_approval", {"command": command, "accept": accept})
        if refused == ("clock_in_doubt",):
            return holds(house.clock_in_doubt, True, "the doubt of the clock")
        try:
            door.admit(house, name, arguments, None, asking=True)
            house.accept = accept
            doubts = next(COMMANDS[name](house, **arguments)) or {}
            controls.check(house, name, arguments, ("anyone",), doubts, accept)
        except Refusal as refusal:
            return holds(refused, refusal.args, "refusal")
        # Two requests that are typed differently can still be for the same thing.
        waiting = [each for each in house.requests if each.is_waiting(house)]
        if refused or any((each.name, each.arguments) == (name, arguments) for each in waiting):
            holds(refused, () if "repeat" in accept else ("doubt_not_accepted", "repeat"), "repeat")
            assert any(each.name == name for each in waiting), "it repeats nothing"
        if answer:
            house.write()
            when = house.now, house.today, house.tick
            asked = answer["approval"], name, arguments, accept, copy(self.terminal)
            house.requests.append(Request(*asked, *when, answer))
        return None

    def answer(self, request):
        name = "grant_approval" if self.chance(0.9) else "decline_approval"
        self._find_people(name, {}, besides=request.terminal.by if self.chance(0.9) else None)
        answer, refused = self._attempt(name, {"approval": request.number})
        if refused == ("clock_in_doubt",):
            return holds(self.house.clock_in_doubt, True, "the doubt of the clock")
        try:
            door.admit(self.house, name, {}, None)
        except Refusal as refusal:
            return holds(refused, refusal.args, "refusal")
        if name == "grant_approval":
            self._carry_out(request, answer, refused)
        else:
            by = self.terminal.by
            may = by == request.terminal.by or self.house.staff[by].role in door.APPROVING
            has_ended = (
                request.is_answered or self.house.staff[request.terminal.by].pin_set > request.tick
            )
            holds(refused, ("approval_ended",) if has_ended else ("not_permitted",) * (not may))
        if answer:
            request.is_answered = True
            self.house.write()
        return None

    def _carry_out(self, request, answer, refused):
        """A grant does in the asker's name just what the request showed, or else nothing."""
        house, approver, accept = self.house, (self.terminal.by,), request.accept
        against = request.against_granting(house)
        house.terminal, house.granting, before = request.terminal, request, house.balances.copy()
        house.accept = accept
        try:
            change = COMMANDS[request.name](house, **request.arguments)
            doubts = next(change) or {}
            controls.check(house, request.name, request.arguments, approver, doubts, accept)
        except Refusal as refusal:
            against.add(refusal.args[0])
        if refused:
            house.granting, possible = None, ["approval_stale"] * request.may_be_stale(house)
            assert refused[0] in against.union(possible), f"{refused} for {request}"
            return
        holds(against, set(), "what stands against the grant")
        try:
            change.send(answer["outcome"])
        except StopIteration as done:
            holds(answer["outcome"], expected := done.value)
        house.granting, house.changed = None, house.tick
        moved = {id: now - before[id] for id, now in house.balances.items() if now != before[id]}
        gains = request.shown["gains"]
        holds({g["holder"]: g["amount"] for g in gains if g["book"] == "bankroll"}, moved, "gains")
        if over := expected.get("cash_over_short"):
            shown = f"Cash: {abs(over) / 100:,.2f} {'over' if over > 0 else 'short'}."
            assert shown in request.shown["details"], f"the approver did not see {shown}"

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
            holds(self._entered_after(before), [], "what a retry wrote")
        return answer

    def _find_people(self, name, arguments, besides=None):
        """As a rule, sign in someone who may do this, and give an approver if it needs one."""
        house, by = self.house, self.terminal.by
        able = [id for id, staff in house.staff.items() if staff.can_sign_in(house.now)]
        allowed = [id for id in able if id != besides and door.may(house, id, name, arguments)]
        ready = by in allowed and (self.terminal.signed_in or 0) >= house.staff[by].ended
        if allowed and not ready and self.chance(0.95):
            by = self.random.choice(allowed)
            self._sign_in(by, house.staff[by].pin)
        self._take_turn()
        needed = door.takes_two(name, arguments) or controls.takes_two(house, name, arguments)
        if name not in ASKABLE or self.chance(0.05 if needed and house.staff else 0.8):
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
            logged = ["SignInFailed"] * (error.code == "wrong_pin")
            holds(self._entered_after(before), logged, f"what {error.code} wrote")
            return None, (error.code, *error.accept)
        self.run.tally[name, "done"] += 1
        return answer and answer.model_dump(), ()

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
        return {
            doubt.kind for each in self._records_after(position) for doubt in each.accepted or ()
        }

    def _entered_after(self, position):
        """A PIN is logged on its own, after any record that begins or ends a doubt of the clock."""
        types = [record.event.type for record in self._records_after(position)]
        if {"SignedIn", "SignInFailed"}.isdisjoint(types):
            return types
        return [type for type in types if type != "SignedIn" and not type.startswith("Clock")]

    def _records_after(self, position):
        with self.direct._direct() as direct, direct.books.db.reading():
            lines = log.lines(direct.books.db, position, position + log.PAGE)
        return [log.decode(position, body) for position, _, _, body, _ in lines]
