"""From the tallies to the fairness report's tests and verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

from reddog_ledger.game import likelihood
from reddog_ledger.game.likelihood import (
    CENTS_EITHER_WAY,
    FAR_MORE,
    FAR_MORE_OR_FEWER,
    MORE_OR_FEWER,
    ONLY_MORE,
    Tally,
)
from reddog_ledger.game.rules import RANKS
from reddog_ledger.game.tallies import Tallies
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.fairness import CountTest, RankCount, Verdict, WinSoFar, WinTest
from reddog_schemas.money import format_money

FALSE_ALARMS = 0.01
BAND = 1.96
"""Standard deviations on each side of the expected win."""
# Below these counts, a test that finds nothing says little. A flag is sound at any count.
ENOUGH_HANDS = 100
ENOUGH_CHOICES = 30
# Someone with fewer corrections is listed and not tested, since each test weakens all the others.
LEAST_CORRECTIONS = 5
# This label has a space in it, so it cannot be a table's id.
ALL_TABLES = "All tables"


class _Test(NamedTuple):
    subject: str
    measure: str
    tally: Tally
    evidence: float
    enough: bool

    def judged(self, tests: int) -> dict[str, Any]:
        p_value = likelihood.p_value(self.evidence, max(tests, 1))
        quiet = "nothing unusual" if self.enough else "too few to tell"
        return {"p_value": p_value, "verdict": "flagged" if p_value <= FALSE_ALARMS else quiet}


class Findings(NamedTuple):
    tables: tuple[WinTest, ...]
    raises: tuple[CountTest, ...]
    cuts: tuple[CountTest, ...]
    voids: tuple[CountTest, ...]
    cards: tuple[CountTest, ...]
    corrections: tuple[CountTest, ...]

    @property
    def tests(self) -> list[WinTest | CountTest]:
        tested = (test for test in self.corrections if test.out_of >= LEAST_CORRECTIONS)
        return [*self.tables, *self.raises, *self.cuts, *self.voids, *self.cards, *tested]

    @property
    def verdict(self) -> Verdict:
        if any(test.verdict == "flagged" for test in self.tests):
            return "flagged"
        enough = any(test.hands >= ENOUGH_HANDS for test in self.tables)
        return "nothing unusual" if enough else "too few to tell"


def judge(seen: Tallies) -> Findings:
    floor = {ALL_TABLES: seen.floor_win} if len(seen.wins) > 1 else {}
    wins = [
        *_tests(seen.wins, "win", CENTS_EITHER_WAY, ENOUGH_HANDS),
        *_tests(floor, "win", CENTS_EITHER_WAY, ENOUGH_HANDS),
    ]
    raises = _tests(seen.raises, "raises won", ONLY_MORE, ENOUGH_CHOICES)
    cuts = _tests(seen.cuts, "antes won", ONLY_MORE, ENOUGH_HANDS)
    voids = [
        *_tests(seen.voided_wins, "players' wins", MORE_OR_FEWER, ENOUGH_CHOICES),
        *_tests(seen.voided_spreads, "good spreads", MORE_OR_FEWER, ENOUGH_CHOICES),
    ]
    cards = [
        *_rank_tests(seen),
        *_tests(seen.good_spreads, "good spreads", MORE_OR_FEWER, ENOUGH_HANDS),
    ]
    number = sum(map(len, (wins, raises, cuts, voids, cards)))
    corrections = list(_correction_tests(seen))
    number += sum(test.tally.trials >= LEAST_CORRECTIONS for test in corrections)
    return Findings(
        tuple(_win_test(test, number) for test in wins),
        *(_count_tests(tests, number) for tests in (raises, cuts, voids, cards, corrections)),
    )


def flags(findings: Findings) -> Iterator[str]:
    """A sentence for each test that was flagged."""
    for kind, tests in findings._asdict().items():
        for test in (test for test in tests if test.verdict == "flagged"):
            if isinstance(test, WinTest):
                who, expected = test.table, format_money(test.expected_win)
                found = f"a win of {format_money(test.win)} in {test.hands:,} hands"
            else:
                who, found = test.subject, f"{test.measure} {test.actual:,} in {test.out_of:,}"
                expected = f"{test.expected:,.1f}"
            sentence = f"Flagged under {kind}: {who}, {found}, against {expected} expected."
            if kind == "voids":
                side = "house" if test.actual > test.expected else "players"
                sentence += f" These voids favour the {side}."
            elif kind == "corrections":
                side = "players" if test.actual > test.expected else "house"
                sentence += f" They favour the {side}."
            yield sentence


def band(expected: float, deviation: float) -> dict[str, Any]:
    return {
        "expected_win": round(expected),
        "band_low": round(expected - BAND * deviation),
        "band_high": round(expected + BAND * deviation),
    }


def win_over_time(seen: Tallies) -> tuple[WinSoFar, ...]:
    return tuple(
        WinSoFar(
            hands=point.hands, at=point.at, win=point.win, **band(point.expected, point.deviation)
        )
        for point in seen.curve
    )


def rank_counts(seen: Tallies) -> tuple[RankCount, ...]:
    tables = [seen.ranks(table) for table in seen.hands]
    return tuple(
        RankCount(
            rank=_spelled(rank),
            seen=round(sum(table[rank].actual for table in tables)),
            expected=round(sum(table[rank].expected for table in tables), 1),
        )
        for rank in (RANKS if tables else ())
    )


def _tests(
    tallies: Mapping[str, Tally], measure: str, tilts: Sequence[float], enough: int
) -> list[_Test]:
    return [
        _Test(subject, measure, tally, tally.evidence(tilts), tally.trials >= enough)
        for subject, tally in sorted(tallies.items(), key=lambda item: natural_order(item[0]))
    ]


def _correction_tests(seen: Tallies) -> Iterator[_Test]:
    """A player is flagged only for corrections in their own favour, and staff for either side."""
    for (kind, role, subject), tally in sorted(seen.corrections.items()):
        tilts = FAR_MORE if role == "player" else FAR_MORE_OR_FEWER
        evidence = tally.evidence(tilts) if tally.trials >= LEAST_CORRECTIONS else -inf
        measure = f"{kind} favouring {'this player' if role == 'player' else f'players, as {role}'}"
        yield _Test(subject, measure, tally, evidence, tally.trials >= ENOUGH_CHOICES)


def _rank_tests(seen: Tallies) -> Iterator[_Test]:
    """Yield one test of all ranks for each table, showing the rank that stands out most."""
    for table, hands in seen.hands.items():
        tallies = seen.ranks(table)
        evidence = {rank: tally.evidence(MORE_OR_FEWER) for rank, tally in tallies.items()}
        oddest = max(evidence, key=evidence.__getitem__)
        overall = likelihood.average([*evidence.values()])
        measure = f"oddest rank, {_spelled(oddest)}"
        yield _Test(table, measure, tallies[oddest], overall, hands >= ENOUGH_HANDS)


def _win_test(test: _Test, number: int) -> WinTest:
    return WinTest(
        table=test.subject,
        hands=test.tally.trials,
        win=round(test.tally.actual),
        expected_win=round(test.tally.expected),
        standard_deviation=round(test.tally.deviation),
        **test.judged(number),
    )


def _count_tests(tests: list[_Test], number: int) -> tuple[CountTest, ...]:
    return tuple(
        CountTest(
            subject=test.subject,
            measure=test.measure,
            out_of=test.tally.trials,
            actual=round(test.tally.actual),
            expected=round(test.tally.expected, 1),
            **test.judged(number),
        )
        for test in sorted(tests, key=lambda test: natural_order(test.subject))
    )


def _spelled(rank: str) -> str:
    return rank.replace("T", "10")
