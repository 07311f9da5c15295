import gc

from tests.sheets.saving import faults, places, records, saved


def names(ledger):
    return {row.player: row.name for row in ledger.bankrolls().bankrolls}


def test_new_players_are_added_and_their_names_stay_out_of_the_log(empty):
    done = empty.import_players(saved("id,name", "007,A. Patron", "7,", "007,a.  patron"), ref="r")
    assert (done.added, done.skipped) == (2, 1)
    assert names(empty) == {"007": "A. Patron", "7": None}
    assert "Patron" not in repr(records(empty))
    assert empty.import_players(saved("id,name", "007,", "7,", "007,"), ref="r") == done


def test_a_known_id_with_another_name_is_refused(empty):
    empty.add_player("p1", name="A. Patron")
    sheet = saved("id,name", "P1,B. Guest", "p2,C. Visitor", "p2,D. Caller")
    found = faults(empty, "players", sheet, "rows_refused")
    assert places(found) == ["Row 2, column name", "Row 4, column name"]
    assert names(empty) == {"p1": "A. Patron"}
    assert gc.isenabled()


def test_a_missing_name_is_supplied_but_a_forgotten_one_is_not(ledger):
    ledger.forget_player("bo")
    sheet = saved("id,name", "ANN,A. Patron", "bo,B. Guest")
    assert ledger.import_players(sheet, dry_run=True).position is None
    assert names(ledger) == {"ann": None, "bo": None}
    done = ledger.import_players(sheet)
    assert names(ledger) == {"ann": "A. Patron", "bo": None}
    assert done.warnings == (
        "bo was forgotten, so the name in row 3 is not kept.",
        "Names are supplied for players who had none: 1.",
    )
    assert ledger.import_players(sheet).position is None


def test_a_name_that_another_id_has_is_warned_of(empty):
    empty.add_player("p1", name="Ána García")
    done = empty.import_players(saved("id,name", "p2,ana garcia", "p3,B. Guest", "p4,b.guest"))
    assert [warning.partition(".")[0] for warning in done.warnings] == [
        "p2 has the same name as p1",
        "p4 has the same name as p3",
    ]
