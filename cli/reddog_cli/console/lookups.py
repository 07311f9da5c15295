"""Look up an earlier hand, the table's entries or a player. Nothing here writes."""

from reddog_cli.console import orders, words
from reddog_cli.console.context import Context
from reddog_cli.console.replies import Reply
from reddog_ledger import Refused
from reddog_ledger.display import quoted
from reddog_schemas.answers.hands import HandStory

_LINES = 15


def find_hand(context: Context, which: orders.WhichHand, otherwise: str | None) -> HandStory:
    id = f"{context.table}-{which}" if isinstance(which, int) else which or otherwise
    if id is None:
        raise Refused("unknown_hand", f"No hand has been played at {context.table}.")
    return context.ledger.hand(id)


def show_hand(context: Context, order: orders.ShowHand) -> Reply:
    last = next((line.hand for line in context.view.last_hands), None)
    return Reply(page=tuple(words.story_in_words(find_hand(context, order.hand, last))))


def entries(context: Context) -> Reply:
    latest = context.ledger.recent_entries(context.table, limit=_LINES).entries[::-1]
    lines = [f"#{e.position} {e.at:%H:%M} {e.summary}, by {e.by}." for e in latest]
    return Reply(page=tuple(lines)) if lines else Reply("There are no entries yet.")


def find_player(context: Context, order: orders.FindPlayer) -> Reply:
    """Give only ids and names, because the players can see the screen."""
    found = context.ledger.players(find=order.text).players
    if not found:
        return Reply(f"No player matches {quoted(order.text)}. If they are new: add PLAYER NAME")
    lines = [f"{each.player}: {each.name}" if each.name else each.player for each in found]
    more = f"{len(found) - _LINES:,} more match: type more of the name."
    return Reply(page=(*lines[:_LINES], *[more] * (len(found) > _LINES), "To seat one: s PLAYER"))
