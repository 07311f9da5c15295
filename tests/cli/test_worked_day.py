from datetime import timedelta

from tests.support import WORKED_COUNTS, WORKED_DAY


def test_the_worked_day_pays_each_hand_as_the_rule_book_does(clock, empty, reddog):
    reddog(WORKED_DAY)
    hands = [reddog.json(f"hand show T1-{number}") for number in range(1, 7)]
    assert [{seat["player"]: seat["net"] / 100 for seat in hand["seats"]} for hand in hands] == [
        {"ann": 100, "bo": 20},
        {"ann": 0, "bo": 0},
        {"ann": 110, "bo": 220},
        {"ann": -200, "bo": -200},
        {"ann": 0},
        {"bo": -90},
    ]
    bankrolls = reddog.json("bankroll")["bankrolls"]
    assert [(row["player"], row["balance"]) for row in bankrolls] == [
        ("ann", 510_00),
        ("bo", 250_00),
    ]
    assert reddog.json("audit")["ok"]


def test_the_worked_day_reconciles(clock, empty, reddog):
    reddog(WORKED_DAY + WORKED_COUNTS.lstrip("\n"))
    clock.tick(timedelta(hours=18))
    reddog("day close")
    report = reddog.json("report daily 2026-03-04")
    expected = {"hands": 6, "antes": 420_00, "raises": 225_00, "win": 40_00, "drop": 300_00}
    expected |= {"counted_win": 35_00, "over_short": -5_00, "hold": 11.67, "drop_variance": 0}
    assert {name: report["tables"][0][name] for name in expected} == expected
    assert (report["day"], report["status"], report["win"]) == ("2026-03-04", "closed", 40_00)
    assert [(row["opening"], row["closing"]) for row in report["players"]] == [
        (0, 510_00),
        (0, 250_00),
    ]
