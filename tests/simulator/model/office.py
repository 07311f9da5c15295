"""Disputes, the close of the day, and the house's settings."""

from collections import Counter
from contextlib import suppress

from tests.simulator.model import debts, figures, mends
from tests.simulator.model.house import DAY, refuse_if

COMMANDS = (
    *("open_dispute", "note_dispute", "record_notice", "resolve_dispute"),
    "reopen_dispute",
    "close_month",
    *("close_day", "change_thresholds", "change_controls", "confirm_clock", "replace_signing_key"),
    "record_filing",
    "change_profile",
)


def open_dispute(house, hand, player, amount, claim):
    house.hand(hand)
    player = house.id_of(player)
    yield
    id = f"D{len(house.disputes) + 1}"
    view = {"dispute": id, "hand": hand, "player": player, "amount": amount, "claim": claim}
    view |= {"needs_notice": amount >= house.thresholds["dispute_notice"], "replay_ok": True}
    house.disputes[id] = house.today, view | {"ruling": None, "notified": None}
    return _case(house, id)


def note_dispute(house, dispute, note):
    case = _case(house, dispute)
    yield
    return case


def record_notice(house, dispute, at):
    case = _case(house, dispute)
    refuse_if(at and at > house.now, "in_the_future")
    refuse_if(at and at < house.hands[case["hand"]].opened_at.replace(second=0), "wrong_day")
    yield
    case["notified"] = at or house.now
    return case


def resolve_dispute(
    house, dispute, ruling, reason, pay=None, correction=None, void=False, link=None, **how
):
    case, remedy, mend = _case(house, dispute), None, None
    refuse_if(case["ruling"], "already_resolved")
    ids = house.ids_of(house.id_of(case["player"]))
    or_owed = how or {"owed": ["all"]}
    if pay:
        remedy = debts.adjust(house, case["player"], pay, False, reason, **how)
        mend = debts.Mend(ids[0], Counter({ids[0]: pay}))
    elif correction:
        remedy = mends.correct(house, case["hand"], **correction, reason=reason, **or_owed)
        mend, *_ = mends.correcting(house, case["hand"], **correction)
    elif void:
        remedy = mends.void(house, case["hand"], reason, **or_owed)
        mend = mends.voiding(house, case["hand"])
    elif link:
        mend = house.mends.get(link)
        refuse_if(not mend or mend.of not in (case["hand"], *ids), "wrong_remedy")
        refuse_if(mend.only_for and house.id_of(mend.only_for) != ids[0], "wrong_remedy")
    doubts = (remedy and next(remedy)) or {}
    view = yield doubts | {"repeat": mend and _pays_again_or_too_much(house, case, mend, link)}
    if remedy:
        with suppress(StopIteration):
            next(remedy)
    if mend:
        house.mends[view["remedy"]] = mend
        house.remedies.append((case, view["remedy"]))
    case["ruling"] = ruling
    return case


def _pays_again_or_too_much(house, case, mend, link):
    """A matter is one player's claim on one hand. A mended hand pays what the rules say."""
    ids = house.ids_of(house.id_of(case["player"]))

    def paid_by(mend):
        return sum(mend.gains[id] for id in ids)

    alike = {at for of, at in house.remedies if of["hand"] == case["hand"] and of["player"] in ids}
    is_second = any(paid_by(house.mends[at]) > 0 for at in alike - {link})
    is_above = mend.of in ids and paid_by(mend) > case["amount"]
    return paid_by(mend) > 0 and (is_second or is_above)


def reopen_dispute(house, dispute, reason):
    case = _case(house, dispute)
    refuse_if(not case["ruling"], "no_change")
    yield
    case["ruling"] = None
    return case


def _case(house, id):
    refuse_if(id not in house.disputes, "unknown_dispute")
    return house.disputes[id][1]


def oldest_open_day(house, asked=None):
    if house.closed_through >= house.opened_on:
        return house.closed_through + DAY
    periods = (period.day for table in house.tables.values() for period in table.periods)
    used = [house.opened_on, *periods, *(dated.day for dated, *_ in house.movements)]
    on_paper = house.paper_days
    has_begun = house.today >= house.opened_on
    misdated = {day for day in used if day < house.opened_on - DAY and has_begun} - on_paper
    return min(day for day in used if day > house.closed_through and day not in misdated - {asked})


def close_day(house, day, reason):
    oldest, by_the_clock = oldest_open_day(house, day), house.day_of(house.now)
    day, tables = day or oldest, house.tables.values()
    refuse_if(day <= house.closed_through, "day_closed")
    refuse_if(day > by_the_clock, "in_the_future")
    refuse_if(day != oldest, "wrong_day")
    refuse_if(day == by_the_clock and any(table.open for table in tables), "day_not_over")
    outstanding = [
        *(p for table in tables for p in table.periods if p.day == day and p.counted_win is None),
        *(t for t in tables if t.open and t.periods[-1].day < day and day in t.periods[-1].played),
        *(t for t in tables if t.in_play and t.in_play.antes and t.in_play.day <= day),
        *(each for each in house.drawers.values() if not each.closer and each.day <= day),
        *(case for since, case in house.disputes.values() if since <= day and not case["ruling"]),
    ]
    refuse_if(outstanding and not reason, "items_outstanding")
    refuse_if(not house.has_signing_key, "signing_key_lost")
    receipt = yield {"early": day == by_the_clock}
    assert len(receipt["outstanding"]) == len(outstanding)
    report = figures.daily(house, day)
    house.closed_early = day == by_the_clock
    house.closed[day], house.closed_through = (report, dict(house.thresholds)), day
    totals = {name: report[name] for name in ("hands", "win", "drop", "counted_win", "over_short")}
    totals["bankrolls"] = sum(row["closing"] for row in report["players"].values())
    return {"day": day, "totals": totals}


def close_month(house, month):
    days = [day for day in house.closed if f"{day:%Y-%m}" <= month]
    refuse_if(month in house.filed, "month_closed")
    refuse_if(not house.closed or f"{house.closed_through + DAY:%Y-%m}" <= month, "days_open")
    refuse_if(not days, "wrong_day")
    refuse_if(not house.has_signing_key, "signing_key_lost")
    periods = (period for table in house.tables.values() for period in table.periods)
    wins = [period.counted_win for period in periods if f"{period.day:%Y-%m}" == month]
    yield {"uncounted": None in wins}
    house.filed.add(month)
    at_cage = sum(paid for day, _, paid in house.paid_at_cage if f"{day:%Y-%m}" == month)
    return {"filed_win": sum(filter(None, wins)) - at_cage}


def change_thresholds(house, **changes):
    refuse_if(house.thresholds | changes == house.thresholds, "no_change")
    yield
    house.thresholds |= changes
    return {}


def change_controls(house, **changes):
    refuse_if(house.controls | changes == house.controls, "no_change")
    yield
    house.controls |= changes
    return {}


def change_profile(house, name):
    refuse_if(name == house.name, "no_change")
    yield
    house.name = name
    return {}


def record_filing(house, player, day, number):
    player = house.id_of(player)
    refuse_if(day > house.today, "wrong_day")
    earlier = [was for id, on, was in house.filings if (house.id_of(id), on) == (player, day)]
    refuse_if(earlier[-1:] == [number], "no_change")
    yield
    house.filings.append((player, day, number))
    return {}


def confirm_clock(house):
    refuse_if(not house.clock_in_doubt, "no_change")
    yield
    house.trust_the_clock()
    return {}


def replace_signing_key(house, reason):
    refuse_if(house.has_signing_key, "key_in_place")
    yield
    house.has_signing_key = True
    return {"warnings": ()}
