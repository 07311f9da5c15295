"""The name of every stream. These are stored data, like the events' own names."""

from typing import assert_never

from reddog_schemas.events import Event
from reddog_schemas.events.table import SlipKind
from reddog_schemas.text import id_key, printable

HOUSE = "house"
DAYS = "days"
IMPORTS = "imports"
FINDINGS = "findings"
CLOCK = "clock"
ABANDONED = "abandoned"
APPROVALS = "approvals"

HANDS = "hand/"
PLAYERS = "player/"
TABLES = "table/"
TRAYS = "tray/"
DRAWERS = "drawer/"
STAFF = "staff/"
TERMINALS = "terminal/"
DISPUTES = "dispute/"


def hand(hand_id: str) -> str:
    return HANDS + printable(hand_id)


def hand_in(stream: str) -> str | None:
    return stream[len(HANDS) :] if stream.startswith(HANDS) else None


def player(player_id: str) -> str:
    return PLAYERS + id_key(player_id)


def bankroll(player_id: str) -> str:
    """Apart from the player's own stream, which every ante reads and so must stay short."""
    return "bankroll/" + id_key(player_id)


def filings(player_id: str) -> str:
    return "filings/" + id_key(player_id)


def table(table_id: str) -> str:
    return TABLES + id_key(table_id)


def tray(table_id: str) -> str:
    return TRAYS + id_key(table_id)


def drawer(drawer_id: str) -> str:
    return DRAWERS + id_key(drawer_id)


def seats(table_id: str) -> str:
    return "seats/" + id_key(table_id)


def slips(kind: SlipKind) -> str:
    """A slip's number is its version in this stream, so the series cannot have a gap."""
    return "slips/" + kind


def reversal(position: int) -> str:
    """It exists once the record is reversed, so nothing is reversed twice."""
    return f"reversal/{position}"


def period(position: int) -> str:
    """It exists once the period that began there has been moved to another day."""
    return f"period/{position}"


def month(name: str) -> str:
    return "month/" + name


def staff(staff_id: str) -> str:
    return STAFF + id_key(staff_id)


def terminal(terminal_id: str) -> str:
    return TERMINALS + id_key(terminal_id)


def approval(position: int) -> str:
    """It exists once the request at this position is answered, so none is answered twice."""
    return f"approval/{position}"


def dispute(dispute_id: str) -> str:
    return DISPUTES + dispute_id


def kind(stream: str) -> str:
    return stream.partition("/")[0]


def belongs(event: Event, stream: str) -> bool:
    """Whether the event may be in this stream. Only the stream says which hand or dispute it is."""
    match event.type:
        case "HandOpened" | "AntePlaced" | "CardsDealt" | "Raised" | "ThirdCardDrawn" | "Settled":
            return stream.startswith(HANDS)
        case "SpotAntePlaced" | "RaiseWithdrawn" | "CardsRetyped" | "HandCorrected" | "HandVoided":
            return stream.startswith(HANDS)
        case "BoughtIn" | "CashedOut" | "Tipped" | "Adjusted" | "ChipsTransferred" | "ChipsMoved":
            return stream == bankroll(event.player)
        case "CashReportFiled":
            return stream == filings(event.player)
        case "CashPatternsChanged":
            return stream == HOUSE
        case "CashEntryAbandoned":
            return stream == ABANDONED
        case "DrawerOpened" | "DrawerClosed" | "DrawerRecounted":
            return stream == drawer(event.drawer)
        case "PlayerRenamed" | "PlayerIdentified":
            return stream == player(event.player)
        case "PlayerLinked" | "PlayerMerged" | "BalanceCarried" | "MergeUndone":
            return stream == player(event.player)
        case "Reversed":
            return stream == reversal(event.position)
        case "TableOpened" | "RulesChanged" | "TableClosed":
            return stream == table(event.table)
        case "SeatsChanged":
            return stream == seats(event.table)
        case "TrayCounted" | "TrayRecounted":
            return stream == tray(event.table)
        case "PeriodMoved":
            return stream == period(event.period)
        case "MonthClosed":
            return stream == month(event.month)
        case "SlipEntered":
            return stream == slips(event.kind)
        case "PlayerAdded" | "PlayerExcluded" | "PlayerReinstated" | "PlayerForgotten":
            return stream == player(event.player)
        case "StaffAdded" | "StaffChanged" | "PinSet" | "SignInFailed" | "SignedIn":
            return stream == staff(event.staff)
        case "TerminalAdded" | "TerminalRevoked":
            return stream == terminal(event.terminal)
        case "ApprovalAsked":
            return stream == APPROVALS
        case "ApprovalGranted" | "ApprovalDeclined":
            return stream == approval(event.approval)
        case "DisputeOpened" | "DisputeNoted" | "RegulatorNotified" | "DisputeResolved":
            return stream.startswith(DISPUTES)
        case "DisputeReopened":
            return stream.startswith(DISPUTES)
        case "LedgerOpened" | "FormatRaised" | "ControlsTurnedOn" | "ProfileChanged":
            return stream == HOUSE
        case "ThresholdsChanged" | "ControlsChanged" | "ClockConfirmed" | "SigningKeyReplaced":
            return stream == HOUSE
        case "WitnessAdded" | "WitnessRemoved":
            return stream == HOUSE
        case "FindingAccepted":
            return stream == FINDINGS
        case "ClockDoubted" | "ClockAgreed":
            return stream == CLOCK
        case "DayClosed":
            return stream == DAYS
        case "Irregularity" | "SheetDoubted" | "SheetImported":
            return stream == IMPORTS
    assert_never(event)
