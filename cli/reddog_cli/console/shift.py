"""A shift at one table: a line goes in, and a reply or a question comes out."""

import time
from collections.abc import Generator
from contextlib import suppress
from typing import assert_never

from reddog_cli.console import chips, corrections, dealing, orders, words
from reddog_cli.console.approval import Context, Refs
from reddog_cli.console.grammar import parse
from reddog_cli.console.orders import help_page
from reddog_cli.console.replies import (
    Dialogue,
    Hold,
    Question,
    Reply,
    refusal,
    staff_question,
)
from reddog_cli.console.table_view import read_table
from reddog_ledger import Ledger, LedgerError, Refused
from reddog_schemas.base import Role
from reddog_schemas.commands.approval import CallSupervisor


class Shift:
    def __init__(self, ledger: Ledger, table: str, idle_seconds: float = 0) -> None:
        self.ledger, self._refs = ledger, Refs()
        self.view = read_table(ledger, table)
        self.question: Question | None = None
        """While a question is open, the next line is its answer."""
        self.hold = Hold()
        self.attended = self.locked = self.over = False
        self._order: orders.Order | None = None
        self._dialogue: Dialogue | None = None
        self._idle_seconds, self._last_active = idle_seconds, time.monotonic()

    def attend(self) -> None:
        """Note that a person is typing, and lock the console until someone who may deal is in."""
        self.attended = True
        try:
            self.ledger.require_role("dealer")
        except Refused as refused:
            if refused.code not in ("staff_required", "pin_required"):
                raise
            self._lock(self.ledger.by if refused.code == "pin_required" else "")
        with suppress(LedgerError):
            self._show_the_next_commitment()

    def refresh(self) -> None:
        self.view = read_table(self.ledger, self.view.table.table, self.view)

    def note_activity(self) -> None:
        self._last_active = time.monotonic()

    def lock_if_idle(self) -> bool:
        """Lock the console if it has been left. Without PINs, a lock would keep nobody out."""
        is_idle = 0 < self._idle_seconds <= time.monotonic() - self._last_active
        if self.locked or not (is_idle and self.attended and self.view.house.controls):
            return False
        self.cancel()
        self._lock(self.ledger.by)
        return True

    def handle_line(self, line: str) -> Reply:
        """Carry out a command, or take the answer to the question. A refusal is a reply too."""
        was_locked, asked = self.locked, self.question
        try:
            reply = self._answer(line) if self.question else self._command(line)
        except LedgerError as error:
            self.cancel()
            reply = refusal(error, words.next_keys(self.view))
        if reply.error and self.attended and not (was_locked or self.question):
            self.hold.begin(reply, self._order)
        # A failure from here on must not hide the reply to an order that was already written.
        with suppress(LedgerError):
            self._alert_the_pit(reply, asked)
        with suppress(LedgerError):
            self.refresh()
            self._show_the_next_commitment()
        self.note_activity()
        return reply

    def _alert_the_pit(self, reply: Reply, asked: Question | None) -> None:
        """The dealer is not told why a supervisor is needed, so the pit is."""
        new = self.question if self.question is not asked else None
        why = (new and new.calls_for) or reply.calls_for
        if why and self.view.house.controls:
            code, player = why
            self.ledger.execute(
                CallSupervisor(table=self.view.table.table, about=code, player=player)
            )

    def _show_the_next_commitment(self) -> None:
        if self.view.display_awaits_a_commitment and self.attended and not self.locked:
            self.ledger.open_hand(self.view.table.table)
            self.refresh()

    def poll(self) -> Reply | None:
        """Look for an answer that comes from elsewhere. It gives None until there is one."""
        awaited = self.question
        if not (awaited and awaited.awaited):
            return None
        last_active = self._last_active
        reply = self.handle_line("any answer")
        self._last_active = last_active
        return None if self.question is awaited else reply

    def cancel(self) -> Reply:
        """Drop the open question and the order that asked it. A locked console stays locked."""
        dialogue, reply = self._dialogue, Reply("Cancelled." * bool(self.question))
        self.question = self._dialogue = None
        try:
            if dialogue:
                dialogue.close()
        except LedgerError as error:
            reply = refusal(error)
        if self.locked:
            self._lock()
        return reply

    def close(self) -> None:
        """End the open question, so that an entry abandoned by leaving is logged like any other."""
        if self._dialogue:
            self._dialogue.close()

    def _command(self, line: str) -> Reply:
        self._order = None
        self._order = order = parse(line, self.view.house.currency)
        if order is None:
            return Reply()
        if not self.hold.admit(order):
            raise Refused("refusal_unread", "That line was not carried out, after a refusal.")
        # Signing in reads nothing first, as a server refuses to be read once a session has ended.
        if order not in ("help", "quit", "lock") and not isinstance(order, orders.ChangeDealer):
            self.refresh()
        outcome = self._carry_out(order)
        return outcome if isinstance(outcome, Reply) else self._begin(outcome)

    def _carry_out(self, order: orders.Order) -> Reply | Dialogue:
        context = Context(self.ledger, self._refs, self.view, self.attended)
        match order:
            case orders.ChangeDealer():
                return self._take_over(order.staff)
            case orders.Limits():
                return self._change_limits(context, order)
            case "lock":
                return self._lock()
            case "quit":
                self.over = True
                return Reply()
        return carry_out(context, order)

    def _lock(self, staff: str = "") -> Reply:
        self.locked = True
        return self._begin(self._take_over(staff))

    def _take_over(self, staff: str, about: str = "Sign in to deal.") -> Dialogue:
        yield from self._sign_in(staff, "dealer", "Your staff id", about)
        self.locked = False
        with suppress(LedgerError):
            self.refresh()
        last = next((line.dealer for line in self.view.last_hands), self.ledger.by)
        is_relief = self.view.table.open and last != self.ledger.by
        offer = f" Count the tray that {last} left: check COUNT" * is_relief
        return Reply(f"{self.ledger.by} is signed in.{offer}")

    def _change_limits(self, context: Context, order: orders.Limits) -> Dialogue:
        """Limits are a supervisor's own act, so one signs in for it, and the dealer after them."""
        try:
            return chips.change_limits(context, order)
        except Refused as refused:
            if refused.code != "not_permitted" or not self.attended:
                raise
        dealer, about = self.ledger.by, chips.proposed_limits(context, order)
        yield from self._sign_in("", "supervisor", "Supervisor's id", about)
        self.locked = True
        done = chips.change_limits(context, order)
        yield from self._take_over(dealer, f"{done.text} Sign in to deal on.")
        return done

    def _sign_in(
        self, staff: str, role: Role, prompt: str, about: str
    ) -> Generator[Question, str, None]:
        staff = staff or (yield staff_question(prompt, about, self.view.house)).strip()
        pin = None
        while True:
            try:
                return self.ledger.sign_in(staff, pin, role=role)
            except Refused as refused:
                if refused.code not in ("pin_required", "wrong_pin"):
                    raise
                wrong = refused if pin else None
                pin = yield Question(f"PIN of {staff}", about, secret=True, after=wrong)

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


def carry_out(context: Context, order: orders.AtTheTable) -> Reply | Dialogue:
    match order:
        case orders.Antes():
            return dealing.antes(context, order)
        case "again":
            return dealing.again(context)
        case "next":
            return dealing.open_hand(context)
        case orders.Deal():
            return dealing.deal(context, order)
        case orders.Cut():
            return dealing.cut(context, order)
        case orders.Raises():
            return dealing.raises(context, order)
        case orders.Draw():
            return dealing.draw(context, order)
        case orders.Sit():
            return dealing.sit(context, order)
        case orders.Leave():
            return dealing.leave(context, order)
        case orders.AddPlayer():
            return dealing.add_player(context, order)
        case orders.BuyIn():
            return chips.buy_in(context, order)
        case orders.Guest():
            return chips.guest(context, order)
        case orders.Tip():
            return chips.tip(context, order)
        case orders.Transfer():
            return chips.transfer(context, order)
        case orders.Carry():
            return chips.carry(context, order)
        case orders.Pay():
            return chips.pay(context, order)
        case orders.Tray():
            return chips.tray(context, order)
        case orders.Void():
            return corrections.void(context, order)
        case orders.Correct():
            return corrections.correct(context, order)
        case orders.Mispaid():
            return corrections.mispaid(context, order)
        case orders.Retype():
            return corrections.retype(context, order)
        case orders.Reverse():
            return corrections.reverse(context, order)
        case orders.ShowHand():
            return corrections.show_hand(context, order)
        case orders.FindPlayer():
            return corrections.find_player(context, order)
        case "entries":
            return corrections.entries(context)
        case "look":
            return Reply(page=tuple(words.table_in_words(context.view, context.ledger.by)))
        case "help":
            return Reply(page=tuple(help_page()))
    assert_never(order)
