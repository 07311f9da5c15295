"""A check of a tray, and the slips that could explain a variance."""

from collections.abc import Iterator, Sequence

from reddog_cli.show.layout import paragraph, table
from reddog_ledger.display import over_short_in_words
from reddog_schemas.answers.variances import Candidate, Explanation, TrayCheck

_MOST_IN_FULL = 6


def checked(done: TrayCheck) -> Iterator[str]:
    yield from paragraph(f"#{done.position} {done.summary}. {check_in_words(done)}")
    if done.over_short:
        yield f"To see why: reddog variance explain {done.table}"


def check_in_words(done: TrayCheck) -> str:
    whole, since = map(over_short_in_words, (done.over_short, done.since_last_check))
    if since == whole:
        return f"It is {whole}."
    return f"It is {whole} in all, and {since} since the last check."


def explanation(found: Explanation) -> Iterator[str]:
    period = f"{found.table}, period #{found.period} of {found.day}"
    yield f"{period}: {over_short_in_words(found.over_short)}."
    for window in found.windows:
        dealt = f", dealt by {', '.join(window.dealers)}" * bool(window.dealers)
        yield from paragraph(
            f"The tray went {over_short_in_words(window.over_short)} between {window.began:%H:%M} "
            f"and {window.ended:%H:%M}. Hands: {window.hands:,}{dealt}."
        )
    yield from paragraph(found.verdict)
    is_few = len(found.candidates) <= _MOST_IN_FULL
    in_full = [each for each in found.candidates if is_few or each.supported or not each.hand]
    for each in in_full:
        yield from ("", *_candidate(each))
    yield from _grouped([each for each in found.candidates if each not in in_full])
    if found.note:
        yield from ("", *paragraph(f"Noted by {found.note}"))
    elif found.over_short:
        note = f"reddog variance note {found.table} TEXT --period {found.period}"
        yield from ("", f"To record what you find: {note}")


def _candidate(slip: Candidate) -> Iterator[str]:
    where = f"{slip.at:%H:%M:%S} {slip.hand or f'#{slip.position}'} " if slip.at else ""
    yield from paragraph(where + slip.summary)
    yield from (f"  reddog {each.command} {' '.join(each.operands)}" for each in slip.next)


def _grouped(slips: Sequence[Candidate]) -> Iterator[str]:
    """By kind, with one command for each to follow."""
    for kind in dict.fromkeys(each.kind for each in slips):
        own = [each for each in slips if each.kind == kind]
        rows = [(f"{s.at:%H:%M:%S}", s.hand or "", s.player or "every seat") for s in own]
        yield from ("", f"{kind.capitalize()} ({len(own):,}), such as:", *_candidate(own[0]))
        yield from table(("Time", "Hand", "Player"), rows) if own[1:] else ()
