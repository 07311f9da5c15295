"""Evidence for one hand, to hand to a patron or a regulator."""

from reddog_ledger.desks.desk import Desk


class EvidenceDesk(Desk):
    pass
