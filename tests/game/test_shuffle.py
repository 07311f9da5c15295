import json
from pathlib import Path

import pytest

from reddog_ledger.game.shuffle import commitment_to, top_cards

CASES = json.loads(Path(__file__).with_name("shuffle_v1.json").read_bytes())["cases"]


@pytest.mark.parametrize("case", CASES, ids=[case["why"] for case in CASES])
def test_the_shuffle_matches_its_vectors(case):
    seed, shoe = bytes.fromhex(case["seed"]), case["shoe"].split()
    assert commitment_to(seed) == case["commitment"]
    assert top_cards(seed, case["cut"], case["decks"], len(shoe)) == shoe
    assert top_cards(seed, case["cut"], case["decks"]) == shoe[:3]
