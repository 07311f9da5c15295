import re
from hashlib import sha256

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from reddog_ledger import write_verifier
from tests.cli.console.support import attended, say
from tests.server.pages.browsing import TABLET, check_usable, shows
from tests.support import deal_a_spread, dollars, play

pytestmark = pytest.mark.usefixtures("floor")
SCREENS = (1024, 768), TABLET, (1920, 1080)


def test_a_display_follows_a_hand_from_its_commitment_to_its_seed(tab, staffed):
    added = staffed.add_terminal("screen", table="T2", display=True)
    staffed.add_player("zelda", name="Quill")
    staffed.buy_in("zelda", dollars(7_777))
    staffed.seat_players("T2", [None, "zelda"])
    page = tab(added.path)
    shows(page, "#limits", "5 to 100")
    shows(page, "#pays", "4+", "1 to 1", "Any other pair", "Push")

    before_any_bet = staffed.open_hand("T2").commitment
    shows(page, ".short", before_any_bet[:4])
    hand = deal_a_spread(staffed, player="zelda")
    shows(page, "#proof", f"Commitment to {hand.hand}")
    expect(page.locator(".call")).to_have_text(f"Spread {hand.spread}: pays {hand.pays} to 1")
    assert page.inner_text(".short").replace(" ", "") == hand.commitment[:12]
    expect(page.get_by_role("img", name="QR code of the commitment")).to_be_visible()
    shows(page, "#seats .betting", "Seat 2")
    while_open = page.content()

    seed = staffed.draw("T2").seed
    shows(page, "#proof", seed)
    assert sha256(bytes.fromhex(seed)).hexdigest() == hand.commitment
    assert seed[:32] not in while_open
    assert not re.search(r"zelda|Quill|manager|7,\d\d\d", while_open + page.content())
    following = staffed.open_hand("T2")
    shows(page, "#proof", f"Commitment to {following.hand}", seed)
    assert page.locator("#hand [role=img]").count() == 3
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        results = page.locator("#results").bounding_box()
        assert results["y"] + results["height"] <= height
    check_usable(page, "display", SCREENS)

    staffed.revoke_terminal("screen")
    expect(page.locator("h1")).to_have_text("This display is not in use")


def test_a_player_checks_a_hand_with_only_what_the_display_showed(tab, staffed, chromium, tmp_path):
    staffed.change_rules("T2", decks=6)
    page = tab(staffed.add_terminal("screen", table="T2", display=True).path)
    staffed.ante("T2", "ann", dollars(5))
    commitment = page.inner_text(".short")
    if staffed.deal("T2", cut="  lücky \u00a0 seven ").status == "dealt":
        staffed.draw("T2")
    shows(page, "#proof", "To check T2-1")
    names, values = (page.locator(f".check {part}").all_inner_texts() for part in ("dt", "dd"))
    text = dict(zip(names, values, strict=True))
    assert (text["Commitment"], text["Cut"]) == (commitment, "lücky seven")
    cards = " ".join(page.locator("#hand [role=img]").all_inner_texts()).replace("\n", "")
    page.locator(".qr").screenshot(path=(picture := tmp_path / "code.png"))
    [code] = zxingcpp.read_barcodes(Image.open(picture))
    check_usable(page, "display-check", SCREENS)

    write_verifier(file := tmp_path / "verifier.html")
    for typed in {"Seed": code.text}, {"Seed": text["Seed"], "Cut": text["Cut"]}:
        form = chromium.new_page()
        form.goto(file.as_uri())
        if "Cut" in typed:
            form.get_by_label("Decks").last.select_option(text["Decks"])
        for name, value in {
            "Commitment": commitment,
            "Cards": cards,
            **typed,
        }.items():
            form.locator("#player").get_by_label(re.compile(f"^{name}")).fill(value)
        form.get_by_role("button", name="Deal it again").click()
        expect(form.locator("#shuffled .sound")).to_be_visible()
        form.locator("#cut").press("x")
        expect(form.locator("#shuffled")).to_be_empty()
        form.close()


def test_seven_open_pages_stall_no_request(tab, floor, staffed):
    first = tab(path := f"/display/{floor.tokens['display']}")
    with first.context.expect_page():
        first.evaluate("path => { for (let i = 0; i < 6; i++) open(path) }", path)
    staffed.ante("T1", "ann", dollars(10))
    for amount in 20, 30:
        staffed.ante("T1", "ann", dollars(amount))
        for page in first.context.pages:
            shows(page, "#seats .betting", str(amount))
    assert len(first.context.pages) == 7
    # A request that waited for a connection would be given up long before one came free.
    fetched = (
        "fetch('/healthz', { signal: AbortSignal.timeout(8000) }).then(({ status }) => status)"
    )
    assert first.evaluate(fetched) == 200


def test_the_next_commitment_shows_with_no_key_pressed_and_the_dealer_still_sees_what_to_pay(
    tab, staffed
):
    page = tab(staffed.add_terminal("screen", table="T2", display=True).path)
    shift = attended(staffed, "T2")
    shows(page, "#proof", "Commitment to T2-1")
    if say(shift, "ann 5", "d").hand.status == "dealt":
        say(shift, "t")
    shows(page, "#proof", "Commitment to T2-2")
    shows(page, "#hand", "Place your bets")
    assert (shift.view.hand.hand, shift.view.hand.status) == ("T2-1", "settled")
    assert say(shift, "ann 5").hand.hand == "T2-2"


def test_a_hand_keeps_its_limits_and_its_seats(tab, floor, staffed):
    page = tab(f"/display/{floor.tokens['display']}")
    staffed.seat_players("T1", ["ann"])
    play(staffed, "5h 9c", {"ann": 25})
    staffed.change_rules("T1", min_ante=dollars(50))
    shows(page, "#limits", "Bets 5 to 100", "Next hand: 50 to 100")
    staffed.draw("T1", "7d")
    staffed.seat_players("T1", ["bo", None, "ann"])
    staffed.change_rules("T1", max_ante=dollars(200))
    shows(page, "#limits", "Bets 50 to 200")
    shows(page, "#seats .betting", "Seat 1", "Wins 50")


def test_a_page_says_when_the_server_is_away_and_carries_on_when_it_is_back(tab, floor, staffed):
    page = tab(f"/display/{floor.tokens['display']}")
    page.route("**/display/*", lambda route: route.abort())
    staffed.ante("T1", "ann", dollars(10))
    expect(page.locator("#away")).to_be_visible()
    staffed.deal("T1", ["5h", "9c"])
    page.unroute("**/display/*")
    expect(page.get_by_role("img", name="9 of clubs")).to_be_visible()
    expect(page.locator("#away")).to_be_hidden()
