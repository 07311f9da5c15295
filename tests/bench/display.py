"""How soon a display follows its dealer: `python -m tests.bench.display [--rate N] [--seconds N]`.

It starts `reddog serve` on a file. Each table has a signed-in dealer at a terminal of its own, and
a display that asks for its page as the browser's script does. One table is also shown in Chromium,
and the pit's page is kept live. Actions fall due at random moments, and each is timed from then
until a page shows it. It exits with 1 unless p99 is in bounds.
"""

import argparse
import random
import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import sync_playwright

from reddog_ledger import Ledger
from reddog_ledger.service import sign_in
from tests.bench.floor import P99, PIN, TABLES, open_floor, play
from tests.server.running import in_a_process

PIT_PAUSE = 0.7
NOTE_EACH_FRAME = """() => {
    window.shown = [];
    new MutationObserver(() => {
        const position = Number(document.body.dataset.position);
        requestAnimationFrame(() => shown.push([position, Date.now() / 1000]));
    }).observe(document.body, { attributeFilter: ["data-position"] });
}"""


def add_terminals(file):
    """The dealers' tokens, and the displays' paths."""
    with Ledger.open(file, by="manager", pin=PIN) as ledger:
        tables = [f"T{table}" for table in range(TABLES)]
        tokens = [ledger.add_terminal(f"at-{t}", table=t).token for t in tables]
        return tokens, [
            ledger.add_terminal(f"over-{t}", table=t, display=True).path for t in tables
        ]


def seat_dealer(url, token, table):
    actions = play(Ledger.open(url, token=token, by=f"dealer-{table}", pin=PIN), table)
    # A server runs for hours: its first hand, which loads code, is not the measure.
    for _ in range(6):
        next(actions)
    return actions


def deal(actions, moments):
    """The position of each action, with the time at which it fell due."""
    made = []
    for due in moments:
        time.sleep(max(0, due - time.time()))
        made.append((next(actions).position, due))
    return made


def follow(url, path, stop, headers=None, pause=0):
    """The position of each page, with the time at which it arrived."""
    shown = []
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        while not stop.wait(pause):
            after = shown[-1][0] if shown else ""
            connection.request("GET", f"{path}?after={after}", headers=headers or {})
            page = connection.getresponse().read()
            shown.append((int(re.search(rb'data-position="(\d+)"', page)[1]), time.time()))
    return shown


def managers_cookie(url):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        form = urlencode({"staff": "manager", "pin": PIN})
        connection.request("POST", "/sign-in", form, {"Origin": url})
        return {"Cookie": connection.getresponse().headers["Set-Cookie"].partition(";")[0]}


def delays(made, shown):
    return [next(at for seen, at in shown if seen >= position) - due for position, due in made]


def report(name, waits):
    cuts = statistics.quantiles(waits, n=100, method="inclusive")
    times = "".join(f"{1000 * each:9.1f}" for each in (cuts[49], cuts[98], max(waits)))
    print(f"{name:<24}{len(waits):9,}{times}")
    return cuts[98]


def measure(url, tokens, paths, page, rate, seconds):
    stop, chance = threading.Event(), random.Random(1)
    with ThreadPoolExecutor(2 * TABLES + 1) as pool:
        dealers = [seat_dealer(url, token, table) for table, token in enumerate(tokens)]
        page.goto(url + paths[0])
        page.evaluate(NOTE_EACH_FRAME)
        try:
            pit = pool.submit(follow, url, "/pit", stop, managers_cookie(url), PIT_PAUSE)
            displays = [pool.submit(follow, url, path, stop) for path in paths]
            start, each = time.time() + 3, range(rate * seconds // TABLES)
            moments = [sorted(start + chance.uniform(0, seconds) for _ in each) for _ in dealers]
            made = [*pool.map(deal, dealers, moments)]
            page.wait_for_timeout(2_000)
        finally:
            stop.set()
        # One more action at each table ends its display's wait.
        for actions in dealers:
            next(actions)
    pit.result()
    waits = [
        w for own, seen in zip(made, displays, strict=True) for w in delays(own, seen.result())
    ]
    print(f"{TABLES} tables, {rate} actions a second\n{'':<24}  actions   p50 ms   p99 ms   max ms")
    in_chromium = delays(made[0], page.evaluate("shown"))
    return max(report("Every page arrives", waits), report("One is drawn in Chromium", in_chromium))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=int, default=TABLES, help="actions a second, in all")
    parser.add_argument("--seconds", type=int, default=60)
    given = parser.parse_args()
    sign_in._COST = 2  # Signing in is not timed, and at its real cost takes longer than the rest.
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        open_floor(file := f"{folder}/floor.db")
        tokens, paths = add_terminals(file)
        program = shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=program, args=["--no-sandbox"]).new_page()
        with in_a_process("--db", file, "--port", 0) as server:
            p99 = measure(server.url, tokens, paths, page, given.rate, given.seconds)
    return 0 if p99 < P99 else 1


if __name__ == "__main__":
    sys.exit(main())
