"""The ledger beside `eventsourcing` and bare sqlite3: `python -m tests.bench.speed`.

Each ratio is to `eventsourcing` as it comes, in the same run.
"""

import os
import shutil
import sys
from collections import Counter
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path

from reddog_ledger import Ledger
from tests.bench import measure
from tests.bench.measure import in_turns, seconds, shell, verdict
from tests.bench.peers import PEERS, WithView, plays
from tests.bench.stock import PLAYERS, copy_for_today, stock
from tests.bench.writers import WRITERS, crowd, ledger_actions, peer_actions

BARE_TYPER = """
import typer

def ante(table: str, player: str, amount: str):
    print(table, player, amount)

typer.run(ante)
"""


def main():
    options = measure.parser(__doc__)
    options.add_argument("--rounds", type=int, default=3, help="of each rebuild, audit and fold")
    given = options.parse_args()
    with measure.folders(given.stock) as (stocks, scratch):
        path = copy_for_today(stock(stocks, given.hands), scratch / "ledger")
        paths = [shutil.copy(_peer_stock(peer, stocks, given.hands), scratch) for peer in PEERS]
        with_view = shutil.copy(paths[0], scratch / "with-view.db")
        os.sync()  # or the copies would be written out while the clock runs
        disk = _disk([path, *paths], given.hands)
        with ExitStack() as stack:
            ledger = stack.enter_context(Ledger.open(path))
            peers = [
                stack.enter_context(closing(p(at))) for p, at in zip(PEERS, paths, strict=True)
            ]
            folds = _folds(ledger, peers, given.hands, given.rounds)
            viewing = stack.enter_context(closing(WithView(with_view)))
            live = _live(ledger, peers, given.hands, viewing)
        rows = [*live, *folds, *_writers(path, paths), disk, *_command(path, scratch)]
        _check_audit(path)
    heads = f"{given.hands:,} hands stored", "reddog", *(peer.name for peer in PEERS)
    measure.print_table([*heads, "Figure", "Target", ""], rows)


def _peer_stock(peer, folder, hands):
    path = folder / f"{peer.name}-{hands}.db"
    if not path.exists():
        building, coming = path.with_suffix(".building"), islice(plays(), hands)
        building.unlink(missing_ok=True)
        with closing(peer(building)) as store:
            while many := list(islice(coming, 1_000)):
                store.store(many)
        building.rename(path)
    return path


def _disk(paths, hands):
    sizes = [Path(path).stat().st_size / hands / 1_000 for path in paths]
    return "Disk, KB a hand", *map("{:.2f}".format, sizes), *verdict(sizes[0], "{:.2f}", most=3.5)


def _folds(ledger, peers, hands, rounds):
    expected = _balances(plays(), hands)

    def fold(peer):
        assert peer.fold() == expected

    def audit():
        assert ledger.audit().ok

    works = ledger.rebuild, audit, *(partial(fold, peer) for peer in peers)
    rebuild, audit, *folds = in_turns(rounds, *(partial(seconds, work) for work in works))
    return [
        _rates("Rebuild (theirs: a fold), hands/s", [t / hands for t in (rebuild, *folds)], 0.8),
        _rates("Audit (theirs: that fold), hands/s", [t / hands for t in (audit, *folds)], 0.33),
    ]


def _live(ledger, peers, hands, viewing, at_a_time=100, rounds=21):
    measure.fund(ledger)

    def play(peer, coming):
        dealt = list(islice(coming, at_a_time))
        return seconds(lambda: [list(peer.actions(each)) for each in dealt]) / at_a_time

    theirs = (partial(play, peer, plays(first=hands + 1)) for peer in (*peers, viewing))
    *taken, viewed = in_turns(rounds, partial(measure.play_raised, ledger, at_a_time), *theirs)
    assert viewing.view.all() == _balances(plays(first=hands + 1), rounds * at_a_time)
    view = "  against the peer with its view", f"{1 / taken[0]:,.0f}", f"{1 / viewed:,.0f}", "", ""
    return [
        _rates("Live play, hands/s", taken, 0.75),
        (*view, *verdict(viewed / taken[0], "{:.2f}×", least=1.05)),
    ]


def _balances(coming, hands):
    balances = Counter()
    for play in islice(coming, hands):
        balances[play.player] += play.paid - 2 * play.ante
    return balances


def _rates(work, taken, least):
    rates = (f"{1 / each:,.0f}" for each in taken)
    return work, *rates, *verdict(taken[1] / taken[0], "{:.2f}×", least=least)


def _writers(path, paths, lasting=8):
    theirs = (partial(peer_actions, peer, at) for peer, at in zip(PEERS, paths, strict=True))
    crowds = [crowd(actions, lasting) for actions in (partial(ledger_actions, path), *theirs)]
    p99s = (f"{each.p99 * 1e3:,.0f}" for each in crowds)
    return [
        (f"{WRITERS} writers: p99, ms", *p99s, *verdict(crowds[0].p99 * 1e3, "{:.0f}", most=150)),
        ("  longest wait, ms", *(f"{each.worst * 1e3:,.0f}" for each in crowds)),
        ("  writers turned away", *(str(each.gave_up) for each in crowds)),
        ("  actions/s", *(f"{each.rate:,.0f}" for each in crowds)),
    ]


def _command(path, scratch):
    (scratch / "bare.py").write_text(BARE_TYPER)
    bet = "T2", PLAYERS[WRITERS], "5"  # The writers' players may have stakes at their own tables.
    ours, bare = in_turns(
        21,
        lambda: shell(sys.executable, "-m", "reddog_cli", "ante", *bet, "--db", path),
        lambda: shell(sys.executable, scratch / "bare.py", *bet),
    )
    against = verdict(ours / bare, "{:.2f}×", most=1.9)
    return [
        ("`reddog ante`, ms", f"{ours * 1e3:.0f}", "", "", "", *against),
        ("  a bare typer command, ms", f"{bare * 1e3:.0f}"),
    ]


def _check_audit(path):
    with Ledger.open(path) as ledger:
        assert ledger.audit().ok


if __name__ == "__main__":
    main()
