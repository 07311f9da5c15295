"""What programs that drive the command may rely on."""

import json

import pytest

from reddog_schemas.events.house import FORMAT
from tests.support import WORKED_DAY, rewrite, sql

HAND_KEYS = {"hand", "status", "cards", "commitment", "seed", "cut", "seats"}
ERROR_KEYS = {
    *("code", "exit_status", "message", "cause", "hint", "details", "next", "figures", "accept")
}


def test_each_action_answers_with_the_hand(ledger, reddog):
    lines = ["ante T1 ANN $25", "deal t1 10h 5♣", "raise T1 ann", "draw T1 7D", "hand show t1-1"]
    answers = [reddog.json(line) for line in lines]
    assert all(set(answer) >= HAND_KEYS for answer in answers)
    assert [a["status"] for a in answers] == ["betting", "dealt", "dealt", "settled", "settled"]
    seats = [(a["seats"][0]["raised"], a["seats"][0]["net"]) for a in answers[:4]]
    assert seats == [(0, None), (0, None), (25_00, None), (25_00, 50_00)]
    last = answers[-1]
    assert (last["cards"], last["seats"][0]["player"]) == (["Th", "5c", "7d"], "ann")
    assert (last["commitment"], last["seed"], last["cut"]) == (None, None, None)


@pytest.mark.parametrize(
    ("line", "status", "code"),
    [
        *[(f"ante T1 ann {typed}", 2, "bad_amount") for typed in ("1.000", "1e3", "nan", "-5")],
        ("buy-in ann 5.001", 2, "bad_amount"),
        ("buy-in ann 0", 2, "bad_amount"),
        ("buy-in ann 5 --tender gold", 2, "bad_choice"),
        ("buy-in ann 5 --ref ''", 2, "empty_text"),
        ("buy-in ann 5 --by 'a b'", 2, "bad_id"),
        ("player add cy --name 'a\x1b[2Jb'", 2, "control_character"),
        ("deal T1 5x 9c", 2, "bad_card"),
        ("table open T3 --decks 9", 2, "bad_setting"),
        ("table open T3 --decks 1_0", 2, "bad_number"),
        ("table open T3 --min 50 --max 10", 2, "bad_setting"),
        ("report daily 2026-02-30", 2, "bad_day"),
        ("report daily --from 2026-03-02 --to 2026-03-01", 2, "bad_day"),
        ("hand list --around noonish", 2, "bad_time"),
        ("hand show T1", 2, "bad_id"),
        ("correct T1-1 --ante ann --reason x", 2, "bad_bets"),
        ("antee T1 ann 5", 2, "bad_usage"),
        ("void T1-1", 2, "bad_usage"),
        ("ante T1 ann 101", 3, "outside_limits"),
        ("ante T1 anne 5", 3, "unknown_player"),
        ("draw T1 5h", 3, "out_of_turn"),
        ("table open t1", 3, "table_open"),
        ("init", 3, "ledger_exists"),
        ("demo", 3, "ledger_exists"),
        ("bankroll --db missing.db", 4, "no_ledger"),
        ("bankroll --db .", 4, "not_a_ledger"),
    ],
)
def test_an_error_has_its_status_and_code_and_writes_nothing(
    ledger, path, reddog, line, status, code
):
    head, files = ledger.info().head, set(path.parent.iterdir())
    assert reddog.refusal(line) == (status, code)
    plain = reddog.attempt(line)
    assert (plain.status, plain.out) == (status, "")
    assert 1 <= len(plain.err.splitlines()) <= 2
    assert (ledger.info().head, set(path.parent.iterdir())) == (head, files)


@pytest.mark.parametrize("content", [b"", b"id,name\n" * 200, None])
def test_a_file_that_is_no_ledger_is_named_and_left_alone(path, reddog, content):
    sql(path, "CREATE TABLE notes (text)") if content is None else path.write_bytes(content)
    before = path.read_bytes()
    assert reddog.refusal("player add ann") == (4, "not_a_ledger")
    assert reddog.refusal("init")[1] == reddog.refusal("demo")[1] == "ledger_exists"
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("index", "change"), [(0, {"format": FORMAT + 1}), (1, {"type": "PlayerCloned"})]
)
def test_a_newer_format_or_event_stops_with_advice_to_upgrade(ledger, path, reddog, index, change):
    rewrite(path, lambda log: log[index]["event"].update(change))
    ran = reddog.attempt("buy-in ann 5")
    assert (ran.status, "Upgrade" in ran.err) == (4, True)


def test_a_check_that_finds_something_exits_with_1(empty, path, reddog):
    reddog(WORKED_DAY)
    rewrite(path, lambda log: log[-1]["event"]["seats"][0].update(net=90_00))
    for line in ("audit --json", "replay T1-6 --json"):
        ran = reddog.attempt(line)
        assert (ran.status, ran.json["ok"]) == (1, False)
        assert ran.json["findings"][0]["hand"] == "T1-6"
    assert "DIFFERS" in reddog.attempt("replay T1-6").out


def test_staff_come_from_flags_and_pins_from_the_environment(unstaffed, reddog, monkeypatch):
    assert reddog.refusal("staff add m1 --role manager") == (2, "bad_pin")
    monkeypatch.setenv("REDDOG_NEW_PIN", "1111")
    reddog("staff add m1 --role manager")
    assert reddog.refusal("buy-in ann 5 --by m1") == (3, "pin_required")
    monkeypatch.setenv("REDDOG_PIN", "1111")
    monkeypatch.setenv("REDDOG_NEW_PIN", "2222")
    reddog("staff add s1 --role supervisor --by m1")
    monkeypatch.setenv("REDDOG_STAFF", "m1")
    assert reddog.refusal("adjust ann 5 --reason x --approver s1") == (3, "approver_pin_required")
    monkeypatch.setenv("REDDOG_APPROVER_PIN", "2222")
    done = reddog.json("adjust ann 5 --reason x --approver s1")
    assert (done["by"], done["approver"], done["verified"]) == ("m1", "s1", True)


def test_every_table_setting_has_a_flag(empty, reddog):
    flags = "--decks 6 --min 2.50 --max 50 --chips .5,5 --raises up-to --pays 6,3,1 --trips-pay 10"
    rules = reddog.json(f"table open T1 {flags} --no-cuts")["rules"]
    assert rules == {
        "cards": "seeded",
        "decks": 6,
        "min_ante": 2_50,
        "max_ante": 50_00,
        "chips": [50, 5_00],
        "raises": "up-to",
        "pays": [6, 3, 1],
        "trips_pay": 10,
        "cuts": False,
    }
    assert reddog.json("odds --decks 2")["house_edge"] == "2101/68289"


def test_the_demo_is_sound_and_safe_to_run_twice(reddog):
    reddog("demo --hands 7 --days 1")
    tour = json.loads(reddog("demo --hands 40 --days 2 --json"))
    assert (tour["audit"]["ok"], tour["audit"]["hands"], tour["replay"]["ok"]) == (True, 40, True)
    short = sum(row["over_short"] for row in tour["report"]["variances"] if row["place"] == "T2")
    assert (tour["report"]["status"], tour["report"]["over_short"]) == ("closed", short)
    assert [row["cash_over_short"] for row in tour["report"]["drawers"]] == [0]
    guest, for_the_dealer = reddog.json("hand show T3-1")["seats"][-2:]
    assert (guest["player"][:6], for_the_dealer["spot"]) == ("guest-", "dealer")
    assert len(reddog.json("dispute list")["disputes"]) == 1
    assert reddog.json("hand list --outcome void")["hands"]


def test_a_json_error_has_one_shape_with_any_next_step_and_figures(ledger, reddog):
    def error_of(line):
        return json.loads(reddog.attempt(f"{line} --json").err)["error"]

    short = error_of("tip T1 ann 2,000")
    assert [(s["command"], s["operands"]) for s in short["next"]] == [("buy-in", ["ann", "AMOUNT"])]
    assert short["message"].endswith("reddog buy-in ann AMOUNT")
    assert {1_000_00, 2_000_00} <= set(short["figures"].values())
    assert error_of("table open")["next"] == [
        {"command": "table open", "operands": ["--help"], "purpose": "See"}
    ]
    bare = error_of("buy-in ann 1e3")
    assert set(bare) == set(short) == ERROR_KEYS
    assert (bare["exit_status"], bare["next"], bare["figures"], bare["accept"]) == (2, [], {}, [])
