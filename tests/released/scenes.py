"""Two scripted days, one at a shell and one through the API, as the first release played them.

What each release answered is in `recorded/`. Neither the scripts nor those files ever change.
"""

import json
import os
import re
import shlex
from datetime import UTC, date, datetime, time, timedelta, timezone
from pathlib import Path
from unittest.mock import patch

from freezegun import freeze_time

from reddog_ledger import Approver, Correction, Ledger, count_of
from tests.support import Shell, sql

START = datetime(2026, 3, 4, 21, tzinfo=UTC)
SHEETS = {
    "players.csv": "id,name\nDi,Di Example\nann,\n",
    "cage.csv": (
        "slip,time,player,type,amount,tender,table\n"
        "S1,2026-03-04 14:00,DI,buy-in,1000,check,\n"
        "s2,2026-03-04 14:50,di,cash-out,20.50,,\n"
    ),
    "cage-dmy.csv": "slip;time;player;type;amount\nS3;04/03/2026 14:05;di;buy-in;1.000\n",
    "hands.csv": (
        "table,hand,time,player,ante,raise,card1,card2,card3,paid\n"
        "t1,H1,2026-03-04 14:10,Di,10,10,5h,9c,7d,\n"
        "t1,H1,2026-03-04 14:10,ann,5,,5h,9c,7d,\n"
        "T1,h2,2026-03-04 14:12,di,10,,Qs,Kd,,\n"
    ),
    "hands-mdy.csv": (
        "table,hand,time,player,ante,raise,card1,card2,card3\n"
        "T1,H3,03/04/2026 14:20,di,10.00,,8c,8d,8h\n"
    ),
}

# A line that starts with + is given a ref. One with ~ has figures that are left to chance, so only
# its fields are kept. `set` changes the environment, and `wait` moves the clock on by hours.
SHELL_SCRIPT = """
    set REDDOG_DB=shell.db REDDOG_STAFF=pit
    bankroll
    + init --timezone america/chicago --day-starts 5:30 --currency usd
    init --timezone UTC
    house show
    public-key
    + house set --variance 50
    + house set --dispute-notice 40 --cash-listed 1,000 --cash-reportable $2,000.00
    + player add Ann --name 'Ann Example'
    + player add bo --by Pit2
    + player add Zoë
    player add ANN
    + table open T1 --cards Physical --tray 100x40,25x40 --day 2026-03-04
    + table open t2 --decks 6 --min 2.50 --max 50 --chips 5,.5 --raises UP-TO --no-cuts
    + table rules T2 --pays 6,3,1 --trips-pay 10 --cuts
    + table rules t1 --raises up-to --max 200
    + buy-in ANN 2,500
    + buy-in bo 300 --table t1
    + buy-in ZOË 100.5 --tender Card
    buy-in ann 1.000
    buy-in nobody 5
    buy-in ann 5 --ref again
    buy-in ANN 5.00 --ref again
    buy-in ann 6 --ref again
    + ante t1 ANN 25
    + ante T1 bo 10
    + ante T1 zoë 5
    + ante T1 zoë 0
    ante T1 bo 201
    draw T1 5h
    + deal t1 10H 5♣
    + raise t1 ANN bo=5
    + draw t1 7D
    + ante T1 ann 50
    + deal T1 'Qs Kd'
    + ante T1 ann 10
    + deal T1 8c 8d
    + draw T1 8h
    + ante T1 bo 20
    + deal T1 2c Ah
    + void t1-4 --reason ' Card  fell ' --approver s1
    + correct t1-1 --ante ANN=30 --raise bo=0 --reason Miskeyed
    + correct T1-3 8C 8d 9♥ --reason Misread --approver s1
    + tip t1 BO 5
    + reverse 12 --reason 'Wrong player' --approver s1
    + adjust ANN 25 --reason Goodwill
    + adjust bo 1 --charge --reason Overpaid --approver s1
    + cash-out ANN 100 --tender CHECK
    + cash-out bo ALL
    cash-out bo 5
    + player exclude BO --reason Asked --until 2026-04-01
    buy-in bo 5
    + player reinstate BO --reason 'In error'
    + player exclude zoë --reason Asked
    + player forget ANN
    import players players.csv --dry-run
    + import players players.csv
    + import cage cage.csv
    + import cage cage-dmy.csv --dates DMY --decimal comma
    + import hands hands.csv
    + import hands hands-mdy.csv --dates mdy --decimal point
    import hands hands.csv
    import hands cage.csv
    + dispute open t1-1 ANN 50 --claim ' Raise not paid '
    + dispute note d1 ' Footage asked for '
    + dispute notice d1
    + dispute notice D1 --at '2026-03-04 15:00'
    + dispute resolve d1 Goodwill --pay 25 --reason 'No footage' --approver s1
    + dispute open T1-2 ann 0 --claim Cards
    + dispute resolve D2 upheld --card 2S --card Kd --card 5c --ante ANN=40 --raise ann=9 --reason x
    + dispute open T1-3 ann 10 --claim Misdeal
    + dispute resolve D3 upheld --void --reason Misdeal
    + dispute open T1-4 bo 10 --claim Voided
    + dispute resolve D4 denied --reason 'Rightly so'
    + dispute open T1-4 bo 10 --claim Again
    + dispute resolve D5 upheld --link 37 --reason 'Made already'
    dispute show D1
    dispute list --open
    + table fill t1 1,000 --approver s1
    + table fill T1 25x4,100x1 --day 2026-03-04 --period 7
    + table credit t1 100x2
    + table credit T1 50 --day 2026-03-04 --period 7 --approver s1
    + table count t1 100x50,25x20,5x7
    + table count T1 5,535 --day 2026-03-04
    + table count t1 5,010 --replaces 7 --reason Miscounted --approver s1
    + table drop t1 100x3 --day 2026-03-04 --period 7
    + table close t1 --tray 5,535
    + table drop T1 0
    + table close T2
    table list
    bankroll
    bankroll di --as-of 14:30
    hand show t1-1
    hand show T1-99
    hand list
    hand list --table t1 --player ANN --dealer pit --day 2026-03-04 --outcome win --limit 1
    hand list --mended --around 3pm
    replay T1-1
    odds --decks 2 --pays 6,3,1
    set REDDOG_NEW_PIN=1111
    + staff add M1 --role Manager --name 'M. Example'
    player add cy
    set REDDOG_STAFF=m1 REDDOG_PIN=1111
    + staff add s1 --role dealer
    + staff role S1 --role SUPERVISOR
    + staff disable S1
    + staff enable S1
    + staff pin S1
    staff pin m1 --recover
    adjust ann 5 --reason Goodwill
    set REDDOG_APPROVER_PIN=1111
    + adjust ann 5 --reason Goodwill --approver S1
    staff list
    key replace --reason 'Still there'
    remove shell.db.signing-key
    + key replace --reason ' Disk failed '
    checkpoint -o kept.checkpoint
    ~ evidence T1-1 -o T1-1.json --since kept.checkpoint
    ~ verify T1-1.json --checkpoint kept.checkpoint
    audit --checkpoint kept.checkpoint
    rebuild
    report daily
    report statement ann --from 2026-03-04 --to 2026-03-04
    report exceptions 2026-03-04
    report cash -o cash.csv
    report fairness
    export -o log.jsonl
    export -o books.journal --format hledger --full
    backup shell.backup
    restore shell.backup --db from-backup.db --checkpoint kept.checkpoint
    restore log.jsonl --db from-export.db
    + staff pin M1 --recover --db from-export.db
    day close
    + day close --reason ' Not all counted '
    wait 24
    + day close 2026-03-05
    day close 2026-03-04
    set REDDOG_DB=seeded.db REDDOG_STAFF=pit
    ~ + init --timezone UTC
    ~ player add ann
    ~ buy-in ann 100
    ~ + table open T2
    ~ + ante T2 ann 5
    ~ + deal t2 --cut ' Lucky 7 '
    ~ demo --hands 3 --days 1 --db demo.db
"""

# These differ from run to run, count what a later version may add to, or are prose for people.
_MASKED = {
    *("checkpoint", "checkpoints", "past_checkpoint", "origin", "public_key", "retired_keys"),
    *("head", "root", "key_files", "ledger", "message", "details", "warnings"),
    *("version", "cause", "hint", "purpose"),
}
_BY_CHANCE = re.compile(r"reddog/\S+|[0-9a-f]{8,}")
MASK = "*"


def play_at_a_shell(script=SHELL_SCRIPT):
    """Each line's exit status and JSON, and the digest of each ref."""
    _write_sheets()
    answers, shell = [], Shell()
    with freeze_time(START) as clock, patch.dict(os.environ):
        for number, line in enumerate(map(str.strip, script.strip().splitlines()), 1):
            match shlex.split(line):
                case ["set", *settings]:
                    os.environ.update(each.split("=") for each in settings)
                case ["wait", hours]:
                    clock.tick(timedelta(hours=int(hours)))
                case ["remove", file]:
                    Path(file).unlink()
                case words:
                    answers.append({"line": line, **_answer_to(shell, words, f"line-{number}")})
        return {"answers": answers, "refs": _digests(*sorted(Path().glob("*.db")))}


def _answer_to(shell, words, ref):
    typed = [word for word in words if word not in ("+", "~")]
    ran = shell.attempt([*typed, "--json", *(["--ref", ref] if "+" in words else [])])
    assert ran.status == 0 or typed == words, f"{words}: {ran.err}"
    answer = json.loads(ran.out or ran.err)
    if "~" in words:
        answer = dict.fromkeys(answer, MASK)
    elif typed[:2] == ["day", "close"] and ran.status == 0:
        answer["position"] = MASK
    return {"status": ran.status, "json": _masked(answer)}


def _masked(value):
    match value:
        case dict():
            return {key: MASK if key in _MASKED else _masked(each) for key, each in value.items()}
        case list():
            return [_masked(each) for each in value]
        case str():
            return _BY_CHANCE.sub(MASK, value)
        case float():
            return round(value, 6)
    return value


def play_through_the_api():
    """The digest of each ref."""
    _write_sheets()
    with freeze_time(START) as clock:
        settings = {"timezone": "America/Chicago", "day_starts": time(5, 30), "currency": " eur"}
        with Ledger.create("api.db", **settings, by="pit", ref="create") as ledger:
            _set_up(ledger)
            _play_and_correct(ledger)
            _dispute(ledger)
            _count(ledger)
            _manage(ledger)
            ledger.close_day(reason=" Not all counted ", ref="close_day")
            clock.tick(timedelta(days=1))
            ledger.close_day(date(2026, 3, 5), ref="close_day, named")
            ledger.export("api.jsonl")
        Ledger.restore("api.jsonl", "api-restored.db")
        with Ledger.open("api-restored.db", by="m1") as restored:
            restored.recover_pin("M1", "3333", ref="recover_pin")
        return _digests("api-restored.db")


def _set_up(ledger):
    ledger.change_thresholds(variance=50_00, ref="thresholds, one")
    ledger.change_thresholds(
        dispute_notice=1, variance=2, cash_listed=3, cash_reportable=4, ref="thresholds, all"
    )
    ledger.add_player(" Ann ", name="Ann Example", ref="add_player")
    ledger.add_player("Zoe\N{COMBINING DIAERESIS}", ref="add_player, decomposed")
    ledger.open_table("T1", cards="physical", tray=5_000_00, decks=None, ref="open_table")
    every_rule = {"cards": "seeded", "decks": 2, "min_ante": 1_00, "max_ante": 50_00}
    every_rule |= {"chips": (1_00, 5_00), "raises": "up-to", "pays": (6, 3, 1), "trips_pay": 10}
    tray, day = count_of([(5_00, 20), (1_00, 3)]), date(2026, 3, 4)
    ledger.open_table("t2", tray=tray, day=day, cuts=False, **every_rule, ref="open_table, all")
    ledger.change_rules("T2", cuts=True, pays=(5, 4, 2, 1), decks=None, ref="change_rules")
    ledger.change_rules("t1", raises="up-to", ref="change_rules, one")
    ledger.seat_players("t1", [None, "ANN", "", "zoë"], ref="seat_players")
    ledger.buy_in("ANN", 2_000_00, ref="buy_in")
    ledger.buy_in("ZOË", 500_00, table="t1", tender="Check", ref="buy_in, at a table")


def _play_and_correct(ledger):
    second = Approver("s1")
    ledger.antes("t1", {"zoë": 10_00, "ANN": 25_00}, ref="antes")
    ledger.deal("t1", ["10H", "5♣"], ref="deal")
    ledger.raise_bets("t1", {"zoë": 5_00, "ANN": None}, ref="raise_bets")
    ledger.draw("t1", "7D", ref="draw")
    for number, amount in enumerate((None, 5_00)):
        ledger.ante("T1", "Ann", 10_00, ref=f"ante {number}")
        ledger.deal("T1", ("2c", "Kd"))
        ledger.raise_bet("T1", "Ann", amount, ref=f"raise_bet {number}")
        ledger.draw("T1", "Ah")
    ledger.ante("T1", "ann", 10_00)
    ledger.ante("T1", "ann", 0, ref="ante, taken back")
    ledger.void("t1-4", reason=" Nobody  played ", approver=second, ref="void")
    ledger.correct("t1-1", ["10h", "5C", "2♦"], reason=" Misread ", ref="correct, cards")
    bets = {"antes": {"ZOË": 0, "Ann": 30_00}, "raises": {"zoë": 0}}
    ledger.correct("T1-1", **bets, reason="Miskeyed", approver=second, ref="correct, bets")
    ledger.tip("t1", "ANN", 5_00, ref="tip")
    ledger.reverse(11, reason=" Wrong player ", approver=second, ref="reverse")
    ledger.adjust("ANN", 3_000_00, reason=" Goodwill ", ref="adjust")
    ledger.adjust("ANN", 1_00, charge=True, reason="Overpaid", ref="adjust, a charge")
    ledger.cash_out("ANN", 1_00, tender="WIRE", ref="cash_out")
    ledger.cash_out("zoë", None, ref="cash_out, all")
    ledger.exclude_player("ZOË", reason=" Asked ", until=date(2026, 4, 1), ref="exclude, until")
    ledger.exclude_player("ZOË", reason="Asked", ref="exclude")
    ledger.reinstate_player("ZOË", reason=" In error ", ref="reinstate")
    ledger.forget_player("ANN", ref="forget")
    ledger.import_players(Path("players.csv"), ref="import_players")
    ledger.import_cage("cage-dmy.csv", dates="dmy", decimal="Comma", ref="import_cage")
    ledger.import_hands("hands-mdy.csv", dates="MDY", decimal="point", ref="import_hands")


def _dispute(ledger):
    paid = ledger.adjust("ann", 1_00, reason="Goodwill").position
    correction = Correction(["2C", "Kd", "5♥"], {"ANN": 20_00}, {"ann": 0})
    remedies = [
        ("T1-1", "Denied", {}),
        ("T1-1", "goodwill", {"pay": 5_00, "approver": Approver("s1")}),
        ("T1-2", "UPHELD", {"correction": correction}),
        ("T1-3", "upheld", {"void": True}),
        ("T1-1", "upheld", {"link": paid}),
    ]
    for number, (hand, ruling, remedy) in enumerate(remedies, 1):
        ledger.open_dispute(hand.lower(), "ANN", 50_00, claim=" Not paid ", ref=f"open {number}")
        ledger.resolve_dispute(f"d{number}", ruling, reason=" So ", **remedy, ref=f"rule {number}")
    ledger.note_dispute("d1", " Footage  asked for ", ref="note_dispute")
    in_paris = START.astimezone(timezone(timedelta(hours=1)))
    for name, at in ("now", None), ("UTC", START), ("offset", in_paris):
        ledger.record_notice("d1", at=at, ref=f"record_notice, {name}")
    ledger.record_notice("D1", at=datetime.combine(START, time(15)), ref="record_notice, local")


def _count(ledger):
    chips, day = count_of([(25_00, 4), (100_00, 1)]), date(2026, 3, 4)
    for enter in ledger.fill, ledger.credit, ledger.drop:
        enter("t1", 100_00, ref=enter.__name__)
        enter("T1", chips, day=day, period=6, ref=f"{enter.__name__}, all")
    ledger.count_tray("t1", 5_000_00, ref="count_tray")
    counted = ledger.count_tray("T1", chips, day=day, ref="count_tray, all").position
    ledger.recount_tray("t1", chips, replaces=6, reason=" Miscounted ", ref="recount_tray")
    ledger.recount_tray("T1", 0, replaces=counted, reason="Empty", ref="recount_tray, a total")
    ledger.close_table("t1", tray=chips, ref="close_table, counted")
    ledger.ante("T2", "ann", 1_00)
    cut = {"cut": " Lucky 7 ", "ref": "deal, cut"}
    while ledger.deal("t2", **cut).status != "dealt":
        ledger.ante("T2", "ann", 1_00)
        cut = {}
    ledger.draw("t2", ref="draw, seeded")
    ledger.close_table("T2", ref="close_table")


def _manage(ledger):
    ledger.add_staff("M1", role="Manager", pin="1111", name="M. Example", ref="add_staff")
    ledger.sign_in("m1", "1111")
    ledger.add_staff("s1", role="dealer", pin="2222")
    ledger.change_staff("S1", role="Supervisor", ref="change_staff, role")
    ledger.change_staff("S1", role="cashier", active=False, ref="change_staff, both")
    ledger.change_staff("S1", active=True, ref="change_staff, active")
    ledger.set_pin("S1", "4444", ref="set_pin")
    Path("api.db.signing-key").unlink()
    ledger.replace_signing_key(reason=" Disk failed ", ref="replace_signing_key")


def _write_sheets():
    for name, text in SHEETS.items():
        Path(name).write_text(text, encoding="utf-8")


def _digests(*locations):
    digests = {}
    for location in locations:
        refs = (json.loads(body).get("ref") for (body,) in sql(location, "SELECT body FROM events"))
        digests |= {ref["key"]: ref["digest"] for ref in refs if ref}
    return digests
