"""A month at a shell, with the commands and flags that the second release added.

It is written as the script in `scenes.py` is. Once it has been recorded, it never changes.
"""

from tests.witnesses.witness import key_line

SECOND_SCRIPT = f"""
    set REDDOG_DB=second.db REDDOG_STAFF=pit
    + init --timezone America/Chicago --strict
    + house set --no-strict --large 20,000 --name Kennel --licence L-7 --shifts day=06:00,late=14:00
    + house set --structuring-from 70 --structuring-days 2 --structuring-within 5
    + house set --minimal-bought 2,000 --minimal-bet 20 --minimal-cashed 60
    house clock
    house show
    player add ann --name 'Ann Example'
    player add bo
    + player rename BO --name ' Bo Example '
    + player identify ANN --document 'Passport 1' --born 1980-01-02
    player list --find example
    player show ann
    + drawer open w1 --cash 1,000 --chips 30,000
    + buy-in ann 21,000 --drawer W1 --receipt
    + buy-in bo 8,000 --drawer w1 --approver s1
    + cash-out BO 7,500 --drawer w1 --receipt
    receipt 12
    receipt 1
    + table open T1 --cards physical --tray 5,000 --approver s1
    + guest t1 100 --tender Card
    + transfer ANN bo 5
    + chips in BO 10
    + chips out BO 5
    + ante T1 ann 10
    + ante T1 ANN 5 --spot 2
    + ante T1 ann 5 --spot Dealer
    deal T1 5h 9c
    + raise T1 ann --spot 2
    + raise T1 ann
    + raise T1 ANN=0
    + retype t1 5h 10C --reason ' Misread '
    draw T1 7d
    + correct T1-1 --ante ann=20 --reason Miskeyed --from-tray t1
    + adjust bo 1 --reason Goodwill --from-tray t1
    ante T1 bo 5
    deal T1 Qs Kd
    + void T1-2 --reason Misdeal --from-tray t1
    hand show T1-1
    + table fill T1 100 --drawer w1
    + table credit T1 50 --drawer w1
    + dispute open t1 ann 5 --claim 'Not paid' --around 15:00
    + dispute resolve D1 goodwill --pay 5 --reason Regular --from-tray t1
    + dispute reopen d1 --reason ' More tape '
    + dispute open 12 ann 5 --claim 'Short of chips'
    dispute letter D1 -o letter.html
    dispute file D1 -o file.html
    dispute list
    + table close T1 --tray 5,000 --approver s1
    + table drop T1 100 --approver s1
    + drawer close W1 --cash 22,500 --chips 8,400
    + drawer recount W1 --replaces 11 --cash 1,000 --chips 30,050 --reason Miscounted
    drawer list
    player add anne
    + player merge ANNE ann --reason 'One person'
    + cash filed ANN 2026-03-04 --number ' 31-1 '
    + witness add https://witness.example --key {key_line("w1")}
    witness list
    + witness remove https://witness.example
    witness send
    finding accept 5 --reason 'Not at fault'
    set REDDOG_NEW_PIN=1111
    staff add m1 --role manager
    set REDDOG_STAFF=m1 REDDOG_PIN=1111
    + terminal add Pit-1 --table t1
    + terminal add sign-1 --table T1 --display
    + terminal revoke PIT-1
    terminal list
    approval list
    approval grant 1
    approval decline 1
    + day close --full --reason 'Claims open'
    wait 672
    + house clock --confirm
    + day close --through 2026-03-31 --reason 'Claims open'
    audit --since-close
    + month close 2026-03
    report month 2026-03
    report daily 2026-03-04
    report cash 2026-03-04
    report exceptions 2026-03-04
    report fairness 2026-03-04
    export -o books.csv --format csv --from 2026-03-04 --to 2026-03-31 --counts
    bundle --from 2026-03-04 --to 2026-03-05 -o days.zip
    verify days.zip
    verify days.zip --strict
    verifier -o verifier.html
    table open T2
    ~ + hand open t2
"""
