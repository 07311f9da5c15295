"""After a refusal the cards wait, so that lines typed ahead cannot settle a hand wrongly."""

from reddog_cli.console import orders
from reddog_cli.console.replies import Reply
from reddog_ledger import Unusable

_MOVES_CARDS = orders.Deal | orders.Cut | orders.Draw


class Hold:
    """The refusal that the dealer has yet to acknowledge, and what it holds back."""

    def __init__(self) -> None:
        self.refusal: Reply | None = None
        self._order: orders.Order | None = None
        self._typing_blind = False

    def begin(self, refusal: Reply, order: orders.Order | None) -> None:
        """The first refusal is kept, because later ones usually follow from it."""
        if self.refusal is None:
            self.refusal, self._order = refusal, order

    def release(self) -> None:
        self.refusal, self._order, self._typing_blind = None, None, False

    def admit(self, order: orders.Order) -> bool:
        """Whether the order may run.

        Once cards have been held back, so are the lines that follow, which were meant for later.
        """
        if self.refusal is None or order in ("help", "look", "lock", "quit"):
            return True
        if order == self._order and isinstance(self.refusal.error, Unusable):
            # A dealer who sends the failed line again has read the advice to do so.
            self.release()
            return True
        self._typing_blind |= isinstance(order, _MOVES_CARDS)
        return not self._typing_blind
