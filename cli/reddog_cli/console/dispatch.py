"""Which function carries out each order at the table."""

from typing import assert_never

from reddog_cli.console import chips, corrections, dealing, lookups, orders, pit, seating, words
from reddog_cli.console.context import Context
from reddog_cli.console.replies import Dialogue, Reply
from reddog_cli.console.verbs import help_page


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
            return seating.sit(context, order)
        case orders.Leave():
            return seating.leave(context, order)
        case orders.AddPlayer():
            return seating.add_player(context, order)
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
        case orders.Tray():
            return pit.tray(context, order)
        case orders.Void():
            return corrections.void(context, order)
        case orders.Correct():
            return corrections.correct(context, order)
        case orders.Retype():
            return corrections.retype(context, order)
        case orders.Reverse():
            return corrections.reverse(context, order)
        case orders.ShowHand():
            return lookups.show_hand(context, order)
        case orders.FindPlayer():
            return lookups.find_player(context, order)
        case "entries":
            return lookups.entries(context)
        case "look":
            return Reply(page=tuple(words.table_in_words(context.view, context.ledger.by)))
        case "help":
            return Reply(page=tuple(help_page()))
    assert_never(order)
