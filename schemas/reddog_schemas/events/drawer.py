"""A cashier's drawer, from its opening count to its closing one."""

from typing import Literal

from reddog_schemas.base import Amount, Id, Number, Shape, Text


class DrawerOpened(Shape):
    type: Literal["DrawerOpened"] = "DrawerOpened"
    drawer: Id
    cash: Amount
    chips: Amount


class DrawerClosed(Shape):
    type: Literal["DrawerClosed"] = "DrawerClosed"
    drawer: Id
    opened: Number
    """The position of its opening count."""
    cash: Amount
    chips: Amount


class DrawerRecounted(Shape):
    """Replaces the opening or closing count that was made at `position`."""

    type: Literal["DrawerRecounted"] = "DrawerRecounted"
    drawer: Id
    opened: Number
    position: Number
    cash: Amount
    chips: Amount
    reason: Text


DrawerEvent = DrawerOpened | DrawerClosed | DrawerRecounted
