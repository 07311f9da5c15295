"""What a replay or an audit found, and the disputes that call for them."""

from reddog_schemas.answers.errors import Warned
from reddog_schemas.answers.receipts import Entry
from reddog_schemas.base import Instant, Money, Ruling, Shape
from reddog_schemas.events.hand import Payout


class Finding(Shape):
    code: str
    message: str
    position: int | None = None
    hand: str | None = None


class AcceptedFinding(Finding):
    accepted_at: int
    """The position of the record that accepted it."""
    by: str
    approver: str | None
    verified: bool
    reason: str


class Step(Shape):
    position: int | None
    recorded: str
    recomputed: str
    agrees: bool


class Replay(Shape):
    ok: bool
    hand: str
    verdict: str
    steps: tuple[Step, ...]
    findings: tuple[Finding, ...]
    would_have_paid: tuple[Payout, ...] | None
    """For a seeded hand that was voided after the deal."""


class Audit(Shape):
    ok: bool
    records: int
    hands: int
    head: str
    checkpoints: int
    past_checkpoint: int
    """The records that no checkpoint covers yet."""
    unrevealed: tuple[str, ...]
    """Hands voided after their dealing key was lost, which nobody can replay."""
    findings: tuple[Finding, ...]
    accepted: tuple[AcceptedFinding, ...] = ()
    """Findings that the house has accepted, which leave `ok` true."""
    since: int = 0
    """The records after this position were checked. 0 is the whole log."""


class DisputeView(Warned):
    dispute: str
    hand: str | None
    """Null, like the replay and its verdict, in a dispute about an entry or a table."""
    player: str
    amount: Money
    claim: str
    opened: Instant
    age_hours: int
    """Until now, or until the ruling."""
    replay_ok: bool | None
    verdict: str | None
    needs_notice: bool
    notified: Instant | None
    ruling: Ruling | None
    remedy: int | None
    events: tuple[Entry, ...]
    checkpoint: str | None = None
    about: str = ""
    """The hand, the entry or the table, in words."""
    entry: int | None = None
    table: str | None = None
    repeats: str | None = None
    """The same player's first claim on this hand or entry, if this is not it."""
    paid: Money = 0
    """What all its rulings gave the player."""
    owed: Money = 0
    """The part of that which has not yet been handed over."""
    odd_payments: tuple[str, ...] = ()
    """The dispute's payments that are above the claim, or are not the first."""


class Disputes(Shape):
    disputes: tuple[DisputeView, ...]
