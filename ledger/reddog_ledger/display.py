"""Put answers into words and tables, for a program that shows them to people."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from reddog_ledger.documents.pages import render_page
from reddog_ledger.game import rules as rulebook
from reddog_ledger.game.hand import bet_in_words
from reddog_ledger.game.play import next_steps
from reddog_ledger.game.rules import RANK, RANKS, format_cards, in_chips, spread_in_words
from reddog_ledger.reports import sections
from reddog_ledger.reports.approvals import variances_in
from reddog_ledger.reports.sections import Section
from reddog_ledger.state.words import (
    over_short_in_words,
    owed_in_words,
    patterns_in_words,
    rules_in_words,
)
from reddog_schemas.answers.errors import in_a_shell
from reddog_schemas.answers.reports import Report
from reddog_schemas.base import Card, Outcome
from reddog_schemas.errors import BadInput
from reddog_schemas.settings import Rules
from reddog_schemas.text import bet_key, parse_card, printable, quoted

__all__ = [
    "CardsMeaning",
    "ReportText",
    "TableText",
    "bet_in_words",
    "bet_key",
    "format_cards",
    "in_chips",
    "meaning_of_cards",
    "next_commands",
    "over_short_in_words",
    "owed_in_words",
    "patterns_in_words",
    "printable",
    "quoted",
    "report_style",
    "report_text",
    "rules_in_words",
    "spread_in_words",
    "variances_in",
]


class CardsMeaning(NamedTuple):
    """What cards would mean. As in a hand, `spread` is None for a pair or consecutive cards."""

    spread: int | None
    pays: int
    winning_ranks: tuple[str, ...]
    outcome: Outcome | None


class TableText(NamedTuple):
    """One section of a report. `columns` are the fields' names, and `heads` their titles."""

    title: str
    columns: list[str]
    heads: list[str]
    rows: list[list[str]]


class ReportText(NamedTuple):
    """A report with every figure as text. `signers` are the roles that sign it by hand."""

    heading: str
    facts: list[tuple[str, str]]
    tables: list[TableText]
    checkpoint: str | None
    signers: tuple[str, ...]
    issuer: str = ""
    """The house's name and licence."""
    imprint: str = ""
    """When it was made, and by which version."""


def meaning_of_cards(rules: Rules, cards: Sequence[Card]) -> CardsMeaning:
    """Read two or three cards without dealing them. Cards that the shoe cannot hold are refused."""
    if len(cards) not in (2, 3):
        raise BadInput("wrong_cards", "A hand has two or three cards.", "Check the cards.")
    cards = [parse_card(card) for card in cards]
    rulebook.check_shoe(rules, cards)
    spread = rulebook.spread_of(cards)
    low, high = sorted(RANK[card] for card in cards[:2])
    winners = [low] if spread == rulebook.PAIR else range(low + 1, high)
    settled = len(cards) > 2 or spread == rulebook.CONSECUTIVE
    return CardsMeaning(
        spread=spread if spread > 0 else None,
        pays=rulebook.odds_for(rules, spread),
        winning_ranks=tuple(RANKS[rank - 2].replace("T", "10") for rank in winners),
        outcome=rulebook.outcome_of(cards) if settled else None,
    )


def next_commands(table: str, rules: Rules, actions: Sequence[str]) -> str:
    """The shell commands for a hand's `next` actions, like `Next: reddog draw T1 CARD`."""
    return in_a_shell(next_steps(table, rules, actions))


def report_style() -> str:
    """The reports' style sheet, for a page that should look like them."""

    return render_page("report.css")


def report_text(report: "Report") -> ReportText:
    """Any report as text for a narrow page, without its empty sections and columns."""

    return ReportText(
        heading=f"{report.title}: {sections.subtitle(report)}",
        facts=sections.notable_facts(report),
        tables=[_table_text(each) for each in sections.sections(report) if each.worth_listing],
        checkpoint=sections.checkpoint_of(report),
        signers=sections.signers_of(report),
        issuer=sections.issuer(report),
        imprint=sections.imprint(report),
    )


def _table_text(section: "Section") -> TableText:
    """To save room, a time is given to the minute and replaces the column for its day."""
    section = section.trimmed()
    if any(column.name == "at" for column in section.columns):
        section = section.without({"day"})
    rows = [
        [
            f"{value:%Y-%m-%d %H:%M}" if isinstance(value, datetime) else column.text(value)
            for column, value in zip(section.columns, line, strict=True)
        ]
        for line in section.lines
    ]
    names, titles = [c.name for c in section.columns], [c.title for c in section.columns]
    return TableText(section.title, names, titles, rows)
