"""A shift at one table: a line goes in, and a reply or a question comes out."""

from contextlib import suppress
from typing import assert_never

from reddog_cli.console import corrections, orders, words
from reddog_cli.console.dealing import Dealing
from reddog_cli.console.grammar import parse
from reddog_cli.console.refs import Refs
from reddog_cli.console.replies import Dialogue, Question, Reply, refusal
from reddog_cli.console.table_view import read_table
from reddog_cli.console.verbs import help_page
from reddog_ledger import Ledger, LedgerError, NextStep, Refused


class Shift:
    def __init__(self, ledger: Ledger, table: str) -> None:
        self.ledger, self._refs = ledger, Refs()
        self.view = read_table(ledger, table)
        self.question: Question | None = None
        """While a question is open, the next line is its answer."""
        self.locked = False
        self.over = False
        self._dialogue: Dialogue | None = None
        if not self.view.table.open:
            name = self.view.table.table
            reopen = NextStep("table open", (name,))
            raise Refused("table_closed", f"{name} is closed.", steps=[reopen])

    def ask_for_sign_in(self) -> None:
        """Lock the console, if staff controls are on and nobody has given a PIN."""
        try:
            self.ledger.require_sign_in()
        except Refused as refused:
            if refused.code not in ("staff_required", "pin_required"):
                raise
            self._lock(self.ledger.by if refused.code == "pin_required" else "")

    def refresh(self) -> None:
        self.view = read_table(self.ledger, self.view.table.table, self.view)

    def handle_line(self, line: str) -> Reply:
        """Carry out a command, or take the answer to the question. A refusal is a reply too."""
        try:
            reply = self._answer(line) if self.question else self._command(line)
        except LedgerError as error:
            self.cancel()
            reply = refusal(error, words.next_keys(self.view))
        # A failure to refresh must not hide the reply to an order that was already written.
        with suppress(LedgerError):
            self.refresh()
        return reply

    def cancel(self) -> None:
        """Drop the open question and the order that asked it. A locked console stays locked."""
        self.question = self._dialogue = None
        if self.locked:
            self._lock()

    def _command(self, line: str) -> Reply:
        order = parse(line, self.view.house.currency)
        if order is None:
            return Reply()
        if order not in ("help", "quit", "lock"):
            self.refresh()
        outcome = self._carry_out(order)
        return outcome if isinstance(outcome, Reply) else self._begin(outcome)

    def _carry_out(self, order: orders.Order) -> Reply | Dialogue:
        dealing = Dealing(self.ledger, self._refs, self.view)
        match order:
            case orders.Antes():
                return dealing.antes(order)
            case "again":
                return dealing.again()
            case orders.Deal():
                return dealing.deal(order)
            case orders.Raises():
                return dealing.raises(order)
            case orders.Draw():
                return dealing.draw(order)
            case orders.Sit():
                return dealing.sit(order)
            case orders.Leave():
                return dealing.leave(order)
            case orders.AddPlayer():
                return dealing.add_player(order)
            case orders.BuyIn():
                return dealing.buy_in(order)
            case orders.Tip():
                return dealing.tip(order)
            case orders.Void():
                return corrections.void(self.ledger, self._refs, self.view, order)
            case orders.Correct():
                return corrections.correct(self.ledger, self._refs, self.view, order)
            case orders.Reverse():
                return corrections.reverse(self.ledger, self._refs, order)
            case orders.ChangeDealer():
                return self._sign_in(order.staff)
            case "lock":
                return self._lock()
            case "look":
                return Reply(page=tuple(words.table_in_words(self.view, self.ledger.by)))
            case "help":
                return Reply(page=tuple(help_page()))
            case "quit":
                self.over = True
                return Reply()
        assert_never(order)

    def _lock(self, staff: str = "") -> Reply:
        self.locked = True
        return self._begin(self._sign_in(staff))

    def _sign_in(self, staff: str) -> Dialogue:
        about, pin = "Sign in to deal.", None
        staff = staff or (yield Question("Your staff id", about)).strip()
        while True:
            try:
                self.ledger.sign_in(staff, pin)
            except Refused as refused:
                if refused.code not in ("pin_required", "wrong_pin"):
                    raise
                wrong = refused if pin else None
                pin = yield Question(f"PIN of {staff}", about, secret=True, after=wrong)
            else:
                self.locked = False
                return Reply(f"{self.ledger.by} is signed in.")

    def _begin(self, dialogue: Dialogue) -> Reply:
        self._dialogue = dialogue
        return self._resume(None)

    def _answer(self, line: str) -> Reply:
        # An empty line is ignored, so that a doubled Enter does not count as a wrong PIN.
        return self._resume(line) if line else Reply()

    def _resume(self, answer: str | None) -> Reply:
        assert self._dialogue is not None
        try:
            self.question = next(self._dialogue) if answer is None else self._dialogue.send(answer)
        except StopIteration as ended:
            self.question = self._dialogue = None
            reply: Reply = ended.value
            return reply
        return refusal(self.question.after) if self.question.after else Reply()
