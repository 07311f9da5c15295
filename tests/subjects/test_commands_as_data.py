"""A command that went through JSON and its schema does just what the method does."""

from random import Random
from typing import Annotated, get_args
from unittest.mock import patch

from pydantic import Field, TypeAdapter

from reddog_ledger import Approver, Correction, Ledger
from reddog_ledger.catalogue import HANDLERS
from reddog_ledger.subjects import catalogue
from reddog_ledger.values import clock
from reddog_schemas.commands import COMMANDS, AnyCommand
from reddog_schemas.events import Event
from tests.faults.scene import OPENING, set_the_scene
from tests.support import refused, rewrite, sql

SHAPES = TypeAdapter(Annotated[AnyCommand, Field(discriminator="type")])


def every_command(folder, carry):
    """The type of each command and its answer, and then the log."""
    answers, execute = [], Ledger.execute

    def noting(ledger, command, **options):
        answer = execute(ledger, carry(command), **options)
        answers.append((command.type, answer))
        return answer

    folder.mkdir()
    with patch("os.urandom", Random(1).randbytes), patch.object(Ledger, "execute", noting):
        path = set_the_scene(folder)
        with clock.pretend(OPENING.replace(day=5)), patch("reddog_ledger.service.sign_in._COST", 2):
            _those_that_the_scene_lacks(path)
    return answers, sql(path, "SELECT body FROM events")


def _those_that_the_scene_lacks(path):
    sue = Approver("sue", "2222")
    sql(path, "DELETE FROM pins WHERE lower(staff) = 'mia'")
    with Ledger.open(path, by="mia") as ledger:
        ledger.recover_pin("mia", "1111")
        ledger.sign_in("mia", "1111")
        ledger.open_dispute("T1-1", "bo", 5_00, claim="again")
        true = Correction(["5H", "9c", "Kd"], raises={"ann": 0})
        ledger.resolve_dispute("D2", "upheld", reason="tape", correction=true, approver=sue)
        paid = ledger.adjust("bo", 5_00, charge=True, reason="overpaid", approver=sue)
        rewrite(path, lambda records: records[-1].pop("approver"))
        ledger.accept_finding(paid.position, reason="seen", approver=sue)
        with clock.pretend(OPENING.replace(month=4)):
            ledger.confirm_clock()
            ledger.close_day(through=OPENING.date().replace(day=31), reason="no counts")
            ledger.close_month("2026-03", accept=["uncounted"])


def through_json(command):
    return SHAPES.validate_json(command.model_dump_json(warnings=False))


def test_every_command_gives_the_same_answer_and_records_from_json(tmp_path):
    answers, log = every_command(tmp_path / "methods", lambda command: command)
    assert every_command(tmp_path / "json", through_json) == (answers, log)
    every_type = {shape.model_fields["type"].default for shape in COMMANDS}
    assert {type for type, _ in answers} == every_type


def test_what_is_not_a_command_is_refused(ledger):
    with refused("unknown_command"):
        ledger.execute({"type": "buy-in", "player": "ann", "amount": 5})


def test_the_catalogue_has_every_command_and_every_event():
    assert (set(HANDLERS), set(catalogue.RULES)) == (set(COMMANDS), set(get_args(Event)))
