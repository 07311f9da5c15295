from datetime import UTC, datetime, timedelta

import pytest

from tests.support import refused

JUST_INTO_THE_NEXT_DAY = datetime(2026, 3, 5, 12, 2, tzinfo=UTC)


@pytest.mark.parametrize("minutes", [4, 600])
def test_cash_adds_up_over_a_day_although_the_clock_went_back_out_of_it(clock, ledger, minutes):
    clock.move_to(JUST_INTO_THE_NEXT_DAY)
    ledger.buy_in("ann", 7_000_00)
    clock.tick(timedelta(minutes=-minutes))
    if minutes > 5:
        ledger.confirm_clock()
    ledger.tip("T1", "ann", 1_00)
    clock.move_to(JUST_INTO_THE_NEXT_DAY + timedelta(hours=1))
    with refused("identity_required"):
        ledger.buy_in("ann", 7_000_00)
