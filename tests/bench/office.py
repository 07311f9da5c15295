"""The staff's pages on a long log: `python -m tests.bench.office [--hands 1000000]`."""

from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from reddog_ledger import Ledger
from tests.bench import measure
from tests.bench.stock import PLAYERS, TABLES, copy_for_today, stock
from tests.server.running import in_a_process


def main():
    given = measure.parser(__doc__).parse_args()
    with measure.folders(given.stock) as (stocks, scratch):
        path = copy_for_today(stock(stocks, given.hands), scratch / "ledger")
        with Ledger.open(path) as ledger:
            hand = ledger.hand(f"T1-{given.hands // len(TABLES) // 2}")
            ledger.open_dispute(hand.hand, hand.seats[0].player, 5_00, claim="I won")
            ledger.add_staff("m1", role="manager", pin="m1-pin")
        with in_a_process("--db", path, "--port", 0) as server:
            connection = HTTPConnection(urlsplit(server.url).netloc)
            with closing(connection):
                form = urlencode({"staff": "m1", "pin": "m1-pin"})
                connection.request("POST", "/sign-in", form, {"Sec-Fetch-Site": "same-origin"})
                (signed_in := connection.getresponse()).read()
                get = partial(_get, connection, signed_in.getheader("Set-Cookie").split(";")[0])
                rows = []
                for page in _pages(hand):
                    first = get(page)
                    [later] = measure.in_turns(9, partial(get, page))
                    rows.append((page, f"{first:.0f}", *measure.verdict(later, "{:.0f}", most=300)))
    measure.print_table([f"With {given.hands:,} hands, ms", "First", "Median", "Target", ""], rows)


def _pages(hand):
    when = urlencode({"table": "T1", "day": hand.day, "around": f"{hand.events[0].at:%H:%M}"})
    return [
        *(
            "/office",
            "/office/hands",
            f"/office/hands?{when}",
            f"/office/hands?player={PLAYERS[0]}",
        ),
        *(f"/office/hand?hand={hand.hand}", "/office/dispute?dispute=D1", "/office/house"),
        *(
            f"/office/report?report={name}&day={hand.day}"
            for name in ("daily", "cash", "exceptions")
        ),
        *("/pit", f"/pit/player?player={PLAYERS[0]}", "/cage"),
    ]


def _get(connection, cookie, page):
    def fetch():
        connection.request("GET", page, headers={"Cookie": cookie})
        response = connection.getresponse()
        assert (response.status, b"<main" in response.read() or "report" in page) == (200, True), (
            page
        )

    return 1_000 * measure.seconds(fetch)


if __name__ == "__main__":
    main()
