"""What the people in the casino try next: mostly something sensible, and often enough not."""

from datetime import timedelta

from tests.simulator.model import cards as deck
from tests.simulator.model.house import DAY
from tests.simulator.model.office import oldest_open_day
from tests.simulator.sheets import random_sheet

PLAYERS = ("ann", "bo", "Cy", "dee_2", "Émile", "fay.k", "gus-1", "007", "İz")
TABLES = ("T1", "T2", "T10", "high-1")
STAFF = ("mia", "Max", "sue", "sam", "dan", "cat", "abe")
ROLES = ("manager", "supervisor", "supervisor", "dealer", "cashier", "auditor")
TEXTS = ("misread", "[/x] =1+1", 'said "no" \\ twice', "cafe\u0301 🎲", "line\u2028break", "%s ? '")
NAMES = ("Renée Roy", "renee  ROY", "Al Ng", *TEXTS[1:4])
DRAWERS = ("W1", "W2")
SPOTS = (None, None, None, None, "2", "dealer")
RULES = {
    "cards": ("seeded", "physical"),
    "decks": (1, 2, 8),
    "min_ante": (1_00, 5_00, 25_00),
    "max_ante": (10_00, 100_00, 500_00),
    "chips": ((50, 1_00, 25_00), (5_00, 25_00, 100_00)),
    "raises": ("equal", "up-to"),
    "pays": ((5, 4, 2, 1), (6, 3, 1), (1,), (5, 4, 2, 2)),
    "trips_pay": (10, 11, 11, 30),
    "cuts": (True, False),
}
CHIP = 25_00
"""Every table has this one, so a tray can be counted in it."""


class Moves:
    """Each move gives the name of a `Ledger` method, and its arguments."""

    def __init__(self, random, house):
        self.random, self.house, self.pick = random, house, random.choice
        # Only a house with no staff doubts a large amount, so some go without for a while.
        self.hires_from, self.is_shutting = self.pick([0, 0, 1_000]), False

    def next(self):
        if self.chance(0.2 if self.house.clock_in_doubt else 0.0005):
            return "confirm_clock", {}
        self.is_shutting = self.chance(0.95 if self.is_shutting else 0.002)
        if self.is_shutting:
            return self.shut()
        weights = {self.play: 60, self.cage: 12, self.pit: 10, self.mend: 9, self.people: 5}
        weights |= {self.dispute: 3, self.office: 1.5, self.sheet: 2}
        weights |= {self.loose_chips: 4, self.drawer: 3, self.debt: 5}
        weights[self.staff] = 2 * bool(self.house.staff or self.house.tick > self.hires_from)
        return self.random.choices(list(weights), list(weights.values()))[0]()

    def chance(self, probability):
        return self.random.random() < probability

    def play(self):
        table = self.pick(TABLES)
        state = self.house.tables.get(table)
        if not (state and state.open) and self.chance(0.3):
            return self._open(table)
        hand = state and state.in_play
        if hand and hand.commitment and hand.dealing_key != self.house.dealing_key:
            action = self.pick(["void", "deal", "draw"])
        elif self.chance(0.06):
            action = self.pick(["ante", "deal", "raise", "retype", "draw"])
        elif hand and hand.status == "dealt":
            action = self.pick(["raise", "draw", "draw"]) if self.chance(0.9) else "retype"
        else:
            action = self.pick(["ante", "deal", "deal"]) if hand and hand.antes else "ante"
        typed = bool(state and state.rules["cards"] == "physical") != self.chance(0.03)
        if action == "void":
            return "void", {"hand": hand.id, "reason": "key lost"}
        if action == "deal":
            cut = self.pick(TEXTS) if self.chance(0.03 if typed else 0.2) else ""
            return "deal", {"table": table, "cards": self._cards(2 * typed), "cut": cut}
        if action == "retype":
            return "retype", {"table": table, "cards": self._cards(2), "reason": "miskeyed"}
        if action == "draw":
            return "draw", {"table": table, "card": self._cards(1)[0] if typed else None}
        if action == "ante":
            bets = [f"{id}/{spot}" if (spot := self.pick(SPOTS)) else id for id in PLAYERS]
            return self._bets("ante", "antes", table, bets, lambda: self._bet(state))
        seated = list(hand.antes) if hand and hand.antes and self.chance(0.9) else PLAYERS
        amounts = (None, None, None, None, 0, 0, 5_00, 1_50, 100_00)
        return self._bets("raise_bet", "raise_bets", table, seated, lambda: self.pick(amounts))

    def cage(self):
        player, table = self._player(), self.pick(TABLES)
        if player not in self.house.players and self.chance(0.8):
            return "add_player", {"player": player, "name": self.pick(["", *NAMES])}
        amount = self.pick([1, 12_34, 100_00, 300_00, 500_00, 3_000_00, 7_000_00, 26_000_00])
        paid = {"player": player, "amount": amount, "tender": self.pick(["cash", "cash", "wire"])}
        if self.chance(0.06):
            sale = {"amount": amount, "tender": self.pick([paid["tender"], "chips"])}
            at = {"table": "cage"} | self._through(), {"table": table, "drawer": None}
            return "guest", sale | self.pick(at)
        paid |= self._through()
        return self.pick(
            [
                ("buy_in", paid | {"table": None}),
                (
                    "buy_in",
                    paid | {"table": table} | ({} if self.chance(0.05) else {"drawer": None}),
                ),
                ("cash_out", paid | {"amount": None if self.chance(0.1) else amount}),
                ("tip", {"table": table, "player": player, "amount": self.pick([50, 5_00])}),
            ]
        )

    def loose_chips(self):
        chips = {"player": self._player(), "amount": self.pick([5_00, 25_00, 400_00])}
        who = self.pick([None, chips["player"]])
        return self.pick(
            [
                *[("transfer", chips | {"to": self._player()})] * 2,
                (self.pick(["chips_in", "chips_out"]), chips),
                ("abandon_entry", chips | {"table": self.pick(TABLES), "player": who}),
            ]
        )

    def drawer(self):
        count = {"drawer": self.pick(DRAWERS), "cash": self._tray(), "chips": self._tray()}
        again = {"replaces": self.pick([1, *self.house.drawer_counts]), "reason": "miskeyed"}
        moves = [("open_drawer", count), ("close_drawer", count), ("recount_drawer", count | again)]
        moves.append(("move_float", count | {"way": self.pick(["in", "out"]), "reason": "low"}))
        return self.random.choices(moves, [3, 1, 1, 1])[0]

    def debt(self):
        house, hand = self.house, self._hand()
        player = self.pick([debt.player for debt in house.debts[-6:]] or PLAYERS)
        is_a_debtor = player in house.players and house.owed(player) < 0
        payment = {"player": player, "amount": self.pick([None, None, 1, 5_00, 20_00])}
        payment |= {"collect": is_a_debtor != self.chance(0.1), "from_tray": None}
        seated = sorted(house.hands[hand].players) if hand in house.hands else ()
        slip = {"hand": hand, "player": self.pick([*seated] * 9 + ["ann"]), "reason": "miscounted"}
        tips = {"table": self.pick(TABLES), "amount": self.pick([50, 5_00])}
        return self.pick(
            [
                *[("pay", payment | self._through())] * 2,
                ("pay", payment | {"from_tray": self.pick(TABLES), "drawer": None}),
                ("mispaid", slip | {"amount": self.pick([5_00, 40_00]), "short": self.chance(0.5)}),
                ("pay_tips", tips | self._through()),
            ]
        )

    def pit(self):
        at, day = {"table": self.pick(TABLES)}, self._day() if self.chance(0.3) else None
        counts = [count for count, (table, _) in self.house.counts.items() if table == at["table"]]
        slip = at | {"day": day, "period": self.pick([1, *counts]) if self.chance(0.2) else None}
        chips = {"chips": self._tray() + CHIP} | self._through()
        seats = self.random.sample([*PLAYERS, None], self.random.randint(0, 7))
        return self.pick(
            [
                ("close_table", at | {"tray": self._tray() if self.chance(0.7) else None}),
                ("change_rules", at | self._rules()),
                ("seat_players", at | {"seats": seats}),
                *[("count_tray", at | {"tray": self._tray(), "day": day})] * 2,
                (self.pick(["fill", "credit"]), slip | chips),
                *[("drop", slip | {"counted": self._tray()})] * 2,
                self._open(at["table"]),
                ("check_tray", at | {"tray": self._tray()}),
                ("note_variance", {"place": self.pick([at["table"], "W1"]), "note": "tape seen"}),
            ]
        )

    def mend(self):
        house, why, hand = self.house, {"reason": self.pick(TEXTS)}, self._hand()
        count = self.pick([1, *house.counts])
        table = house.counts[count][0] if count > 1 and self.chance(0.9) else self.pick(TABLES)
        adjusted = {"player": self.pick(PLAYERS), "amount": self.pick([1, 20_00, 900_00])}
        mended = why | {"hand": hand} | self._chips({"owed": [self.pick(["all", "all", *PLAYERS])]})
        handed_back = self.pick([{}, {}, {"as_paid": True}, self._through()])
        return self.pick(
            [
                ("void", mended),
                *[("correct", mended | self._correction(hand))] * 3,
                ("reverse", why | {"position": self.pick([1, *house.reversible])} | handed_back),
                ("adjust", why | adjusted | {"charge": self.chance(0.4)} | self._chips()),
                ("recount_tray", why | {"table": table, "tray": self._tray(), "replaces": count}),
            ]
        )

    def people(self):
        about = {"player": self._player(), "reason": self.pick(TEXTS)}
        named = {"player": about["player"], "name": self.pick(NAMES)}
        newcomer = {"player": f"new-{len(self.house.players)}"} if self.chance(0.3) else {}
        seen = {"player": about["player"], "document": "Passport X1", "born": self._born()}
        merge = self.pick([*self.house.merges][-3:] or [1])
        return self.pick(
            [
                ("exclude_player", about | {"until": self._day() if self.chance(0.8) else None}),
                *[("reinstate_player", about)] * 8,
                ("forget_player", {"player": about["player"]}),
                ("add_player", named | newcomer),
                ("rename_player", named),
                *[("identify_player", seen)] * 2,
                *[("merge_players", about | {"into": self.pick(PLAYERS)})] * 4,
                *[("reverse", {"position": merge, "reason": "two people"})] * 3,
            ]
        )

    def dispute(self):
        house, text = self.house, self.pick(TEXTS)
        id = f"D{max(1, len(house.disputes) + self.pick([-2, -1, 0, 0, 0, 1]))}"
        hand = house.disputes[id][1]["hand"] if id in house.disputes else self._hand()
        remedies = [{"pay": 40_00}, {"void": True}, {"correction": self._correction(hand)}]
        remedies = [remedy | self._chips() for remedy in remedies]
        remedy = self.pick([{}, *remedies, {"link": self.pick([1, *house.mends])}])
        ruling = self.pick(["upheld", "goodwill"]) if remedy else "denied"
        claim = {"hand": self._hand(), "player": self.pick(PLAYERS), "claim": text}
        told = self.pick([None, house.now - timedelta(hours=1), house.now + timedelta(hours=1)])
        if id in house.disputes and self.chance(0.3):
            claim |= {"hand": hand, "player": house.disputes[id][1]["player"]}
        elif claim["hand"] in house.hands and self.chance(0.6):
            claim["player"] = self.pick(sorted(house.hands[claim["hand"]].players) or PLAYERS)
        return self.pick(
            [
                ("open_dispute", claim | {"amount": self.pick([0, 499_99, 500_00])}),
                ("note_dispute", {"dispute": id, "note": text}),
                ("reopen_dispute", {"dispute": id, "reason": text}),
                ("record_notice", {"dispute": id, "at": told}),
                *[("resolve_dispute", {"dispute": id, "ruling": ruling, "reason": text} | remedy)]
                * 2,
            ]
        )

    def office(self):
        if self.chance(0.05 if self.house.has_signing_key else 0.5):
            return "replace_signing_key", {"reason": "lost"}
        if self.chance(0.25):
            large = self.pick([30_00, 5_000_00, 5_000_00, 25_000_00])
            return "change_controls", {"large": large, "min_age": self.pick([18, 21, 21])}
        if self.chance(0.05):
            return "change_profile", {"name": self.pick(TEXTS[:2])}
        if self.chance(0.08):
            filing = {"player": self._player(), "day": self._day() or self.house.today}
            return "record_filing", filing | {"number": self.pick(["31-1", "31-2"])}
        if self.chance(0.1):
            return "close_month", {"month": f"{self.house.today - 5 * DAY:%Y-%m}"}
        if self.chance(0.1):
            threshold = self.pick(list(self.house.thresholds))
            return "change_thresholds", {threshold: self.pick([100_00, 3_000_00, 10_000_00])}
        day = self.pick([None, None, oldest_open_day(self.house), self._day()])
        return "close_day", {"day": day, "reason": "end of shift" if self.chance(0.7) else None}

    def shut(self):
        """The tables close, and then the days and the month, whether or not they are over."""
        for id, table in self.house.tables.items():
            if table.in_play:
                return "void", {"hand": table.in_play.id, "reason": "closing time"}
            if table.open:
                return "close_table", {"table": id, "tray": self._tray()}
        self.is_shutting = self.house.closed_through < self.house.day_of(self.house.now)
        if self.is_shutting:
            return "close_day", {"day": None, "reason": "closing time"}
        return "close_month", {"month": f"{self.house.today.replace(day=1) - DAY:%Y-%m}"}

    def staff(self):
        if self.chance(0.2):
            name, table = self.pick(["desk", "felt", "rail"]), self.pick([None, *TABLES[:2]])
            if self.chance(0.3):
                return "revoke_terminal", {"name": name}
            return "add_terminal", {"name": name, "table": table}
        id, pin = self.pick(STAFF), f"pin-{self.random.randrange(1000)}"
        if id not in self.house.staff or self.chance(0.1):
            return "add_staff", {"staff": id, "role": self.pick(ROLES), "pin": pin}
        if self.chance(0.4):
            return "set_pin", {"staff": id, "pin": pin}
        role, active = self.pick([None, *ROLES]), self.pick([None, True, True, False])
        return "change_staff", {"staff": id, "role": role, "active": active}

    def sheet(self):
        return random_sheet(self, PLAYERS, TABLES)

    def _open(self, table):
        tray = self._tray() if self.chance(0.9) else None
        day = self._day() if self.chance(0.2) else None
        return "open_table", {"table": table, "tray": tray, "day": day} | self._rules()

    def _player(self):
        """Now and then it is a guest."""
        return self.pick(
            [*self.house.players] if self.house.players and self.chance(0.2) else PLAYERS
        )

    def _through(self):
        return {"drawer": self.pick([*DRAWERS, None]) if self.house.drawers else None}

    def _chips(self, *other_ways):
        """What becomes of a difference."""
        return self.pick([{}, {}, {"as_paid": True}, {"from_tray": self.pick(TABLES)}, *other_ways])

    def _rules(self):
        if self.chance(0.2):
            return {"min_ante": self.pick(RULES["min_ante"])}
        names = ["cards", *self.random.sample(list(RULES), self.pick([0, 1, 2]))]
        return {name: self.pick(RULES[name]) for name in names}

    def _bets(self, single, several, table, among, amount):
        if self.chance(0.7):
            player, _, spot = self.pick(among).partition("/")
            return single, {
                "table": table,
                "player": player,
                "amount": amount(),
                "spot": spot or None,
            }
        players = self.random.sample(among, min(len(among), self.pick([2, 2, 3, 6, 8])))
        same = amount()
        return several, {"table": table, "bets": dict.fromkeys(players, same)}

    def _bet(self, state):
        if not state or self.chance(0.15):
            return self.pick([0, 0, 50, 7_00, 10_01, 501_00])
        return self.pick([state.rules["min_ante"], state.rules["max_ante"], 25_00])

    def _cards(self, how_many):
        # Half come from a few ranks, so that trips and a repeated card are not rare.
        among = deck.DECK if self.chance(0.5) else ["8c", "8d", "8h", "8s", "9h", "Th", "2c", "Ah"]
        return self.random.choices(among, k=how_many)

    def _correction(self, id):
        hand = self.house.hands.get(id)
        player = self.pick(
            list(hand.antes) if hand and hand.antes and self.chance(0.8) else PLAYERS
        )
        ante = hand.antes.get(player, 25_00) if hand else 25_00
        return {
            "cards": self._cards(self.pick([0, 0, 0, 0, 1, 2, 3, 3])),
            "antes": {player: self.pick([0, 10_00, 25_00])} if self.chance(0.5) else {},
            "raises": {player: self.pick([0, 5_00, ante, ante])} if self.chance(0.4) else {},
        }

    def _hand(self):
        table = self.pick(TABLES)
        dealt = self.house.tables[table].hands if table in self.house.tables else 0
        recent = dealt + self.pick([-2, -1, 0, 0, 1])
        return (
            f"{table}-{max(1, recent) if self.chance(0.5) else self.random.randint(1, dealt + 1)}"
        )

    def _tray(self):
        return CHIP * self.pick([0, 8, 40, 199, 200, 201])

    def _born(self):
        """Some come of age within a day or two."""
        birthday = self.house.today + DAY * self.pick([-1, 0, 1, 2])
        age = self.pick([None, 18, 21, 21, 50, 50])
        return age and birthday.replace(year=birthday.year - age, day=min(birthday.day, 28))

    def _day(self):
        return self.house.today + DAY * self.pick([-2, -1, -1, 0, 0, 1, 2])
