"""The exact odds of a table, laid out for reading."""

from fractions import Fraction

from reddog_ledger.game.odds import average_stake, house_edge, should_raise, showings
from reddog_ledger.game.rules import CONSECUTIVE, PAIR, check_rules, odds_for
from reddog_schemas.answers.hands import Odds, Showing
from reddog_schemas.settings import Rules, revised


def odds(rules: Rules, **changes: object) -> Odds:
    """The house edge, the chances and the best play under `rules`, with any fields changed."""
    rules = revised(rules, **changes)
    check_rules(rules)
    edge = house_edge(rules)
    rows = (
        Showing(
            cards={PAIR: "pair", CONSECUTIVE: "consecutive"}.get(spread, f"spread {spread}"),
            chance=_percent(showing.chance),
            pays=odds_for(rules, spread),
            win_chance=_percent(showing.win_chance),
            expected=_percent(showing.mean),
            best_play="raise" if should_raise(rules, spread) else "stand",
        )
        for spread, showing in showings(rules).items()
    )
    return Odds(
        rules=rules,
        house_edge=str(edge),
        house_edge_percent=_percent(edge),
        per_unit_wagered_percent=_percent(edge / average_stake(rules)),
        raise_on=tuple(spread for spread in showings(rules) if should_raise(rules, spread)),
        showings=tuple(rows),
    )


def _percent(share: Fraction) -> float:
    return float(round(100 * share, 6))
