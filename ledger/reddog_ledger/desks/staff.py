"""The manager's desk: staff, their roles and their PINs."""

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft
from reddog_ledger.desks.desk import Desk
from reddog_ledger.desks.door import Badge
from reddog_ledger.desks.pins import hash_pin
from reddog_ledger.errors import Refused
from reddog_ledger.reports.receipts import receipt
from reddog_ledger.rules import streams
from reddog_ledger.rules.staff import Duty, check_manager_remains
from reddog_ledger.store import side_tables
from reddog_ledger.text import free_text, id_key, one_of, parse_id
from reddog_schemas.answers.receipts import Receipt, StaffList, StaffRow
from reddog_schemas.base import Role
from reddog_schemas.events.house import ControlsTurnedOn
from reddog_schemas.events.people import PinSet, StaffAdded, StaffChanged


class StaffDesk(Desk):
    def add_staff(
        self, staff: str, *, role: str, pin: str, name: str = "", ref: str | None = None
    ) -> Receipt:
        """Add a member of staff. The first, a manager, turns the controls on for good."""
        id, job = parse_id(staff, "staff"), one_of(role, Role, "role")
        name, hashed = free_text(name, "name").strip(), hash_pin(pin)

        def decide(books: Books) -> list[Draft]:
            if books.last(streams.staff(id)):
                cause = f"{books.staff(id).id} is on the staff already."
                raise Refused("already_exists", cause, "Choose another id.")
            if not books.house.controls and job != "manager":
                cause = "The first member of staff must be a manager."
                raise Refused("last_manager", cause, "Next: reddog staff add ID --role manager")
            side_tables.keep_pin_hash(books.db, id, hashed)
            if name:
                side_tables.keep_name(books.db, "staff", id, name)
            added = Draft(streams.staff(id), StaffAdded(staff=id, role=job))
            return [added, *[Draft(streams.HOUSE, ControlsTurnedOn())] * (not books.house.controls)]

        return self._write(Duty.MANAGE, ("staff add", id_key(id), job), decide, receipt, ref)

    def change_staff(
        self,
        staff: str,
        *,
        role: str | None = None,
        active: bool | None = None,
        ref: str | None = None,
    ) -> Receipt:
        """Give someone another role, or disable or enable them. The last manager stays."""
        job = None if role is None else one_of(role, Role, "role")

        def decide(books: Books) -> list[Draft]:
            was = books.staff(staff)
            now = was._replace(
                role=job or was.role, active=was.active if active is None else active
            )
            if now == was:
                raise Refused("no_change", f"{was.id} is so already.", "See: reddog staff list")
            check_manager_remains(books.all_staff(), now)
            changed = StaffChanged(staff=now.id, role=now.role, active=now.active)
            return [Draft(streams.staff(staff), changed)]

        request = "staff change", id_key(staff), job, active
        return self._write(Duty.MANAGE, request, decide, receipt, ref)

    def set_pin(self, staff: str, pin: str, *, ref: str | None = None) -> Receipt:
        """Change your own PIN or, as a manager, reset another's, which also unlocks it."""
        own, hashed = id_key(staff) == id_key(self.by), hash_pin(pin)

        def decide(books: Books) -> list[Draft]:
            id = books.staff(staff).id
            side_tables.keep_pin_hash(books.db, id, hashed)
            return [Draft(streams.staff(id), PinSet(staff=id, how="changed" if own else "reset"))]

        duty = Duty.OWN_PIN if own else Duty.MANAGE
        done = self._write(duty, ("staff pin", id_key(staff)), decide, receipt, ref)
        if own and self._badge:
            self._badge = Badge(self._badge.staff, max(self._badge.position, done.position))
        return done

    def recover_pin(self, manager: str, pin: str, *, ref: str | None = None) -> Receipt:
        """Give a manager a PIN when none has one, as after restoring an export. It is logged."""
        hashed = hash_pin(pin)

        def decide(books: Books) -> list[Draft]:
            id = books.staff(manager).id
            if id not in managers_to_recover(books):
                raise Refused(
                    "not_permitted",
                    "A PIN is recovered only for a manager, and only while no manager has one.",
                    f"A manager can reset it: reddog staff pin {id}",
                )
            side_tables.keep_pin_hash(books.db, id, hashed)
            return [Draft(streams.staff(id), PinSet(staff=id, how="recovered"))]

        return self._write(None, ("staff recover", id_key(manager)), decide, receipt, ref)

    def staff(self) -> StaffList:
        """Everyone on the staff, past and present."""
        with self._reading() as books:
            rows = []
            for staff in books.all_staff():
                until = staff.locked_until(books.now)
                rows.append(
                    StaffRow(
                        staff=staff.id,
                        name=side_tables.name_of(books.db, "staff", staff.id),
                        role=staff.role,
                        active=staff.active,
                        locked_until=until and books.house.calendar.local(until),
                    )
                )
            return StaffList(staff=tuple(rows))


def managers_to_recover(books: Books) -> list[str]:
    """The active managers, if none of them has a PIN."""
    managers = [s.id for s in books.all_staff() if s.active and s.role == "manager"]
    return [] if any(side_tables.pin_hash(books.db, each) for each in managers) else managers
