"""The casino in plain lists and dicts. It imports nothing of the product, so it shares no mistake.

Each command is a generator named after its `Ledger` method. Above the `yield` it refuses, and
changes nothing. It yields each kind of doubt that it can raise, with whether it does. It is then
sent the ledger's answer, for what it cannot know (positions in the log, shuffled cards), makes its
change, and returns what that answer should hold.
"""

from tests.simulator.model import (
    cage,
    debts,
    door,
    drawers,
    mends,
    office,
    paper,
    pit,
    play,
    players,
)

COMMANDS = {
    name: getattr(desk, name)
    for desk in (cage, debts, door, drawers, mends, office, paper, pit, play, players)
    for name in desk.COMMANDS
}
