"""`verify` and the verifier in Chromium give one verdict on every file."""

import json
import shutil
from base64 import b64encode
from contextlib import chdir
from importlib.util import find_spec
from unittest.mock import patch

import pytest

from reddog_ledger import BadInput, verify, write_verifier
from tests.documents.evidence.bundles import unpacked
from tests.documents.evidence.specimens import MARKUP, House, forged_hands, saved, specimens
from tests.support import ROOT, events_of, require

IN_THE_PAGE = """async ([content, pasted]) => {
  try {
    const checked = await verify(new Blob([Uint8Array.fromBase64(content)]), pasted, () => {});
    const codes = [...new Set([...checked.faults, ...checked.doubts].map(({ code }) => code))];
    if (!checked.ok) return JSON.stringify({ codes: codes.sort(), trust: checked.trust });
    const { trust, fixedBy, hand, days = [] } = checked;
    const said = { cards: hand?.cards ?? [], seats: hand?.seats ?? [], days };
    return JSON.stringify({ trust, fixed: fixedBy && fixedBy / 1000, ...said });
  } catch (error) {
    return JSON.stringify({ refused: error.code ?? error.stack });
  }
}"""


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    with patch("reddog_ledger.service.sign_in._COST", 2):
        return House(tmp_path_factory.mktemp("house"))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    require(program and find_spec("playwright"), "Chromium and playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--no-sandbox"])


@pytest.fixture
def page(browser, tmp_path):
    """It is offline, and must ask for nothing but itself and report no error."""
    write_verifier(file := tmp_path / "verifier.html")
    page, seen = browser.new_page(offline=True), []
    page.on("request", lambda request: seen.append(request.url))
    page.on("pageerror", seen.append)
    page.on("console", lambda message: seen.append(message.text))
    page.goto(file.as_uri())
    yield page
    page.close()
    assert seen == [file.as_uri()]


def by_verify(content, given):
    try:
        checked = verify(saved(content), **given)
    except BadInput as error:
        return {"refused": error.code}
    if not checked.ok:
        return {"codes": sorted({each.code for each in checked.findings}), "trust": checked.trust}
    said = checked.model_dump(mode="json", include={"trust", "cards", "seats", "days"})
    return said | {"fixed": checked.fixed_by and checked.fixed_by.timestamp()}


def by_browser(page, content, given):
    pasted = {name: given.get(name, "") for name in ("checkpoint", "commitment")}
    pasted["key"] = given["public_key"] or ""
    pasted["witnesses"] = "\n".join(given.get("witnesses", ()))
    return json.loads(page.evaluate(IN_THE_PAGE, [b64encode(content).decode(), pasted]))


@pytest.fixture(scope="module")
def files(house):
    return specimens(house)


@pytest.fixture(scope="module")
def ours(house, files):
    with chdir(house.folder):
        return {name: by_verify(content, given) for name, (content, given, _) in files.items()}


def test_verify_gives_each_file_its_verdict(house, files, ours):
    wrong = {}
    for name, verdict in ours.items():
        expected = files[name].expected
        if expected not in verdict.get("codes", [verdict.get("trust"), verdict.get("refused")]):
            wrong[name] = verdict
    assert wrong == {}
    assert sum("closed by the first release" in name for name in files) > 1
    [counted] = verify(saved(files["days 2 to 2"].content), public_key=house.key).days
    assert None not in counted.totals.values()


def test_the_browser_gives_each_file_the_same_verdict(files, ours, page):
    verdicts = {
        name: (ours[name], by_browser(page, content, given))
        for name, (content, given, _) in files.items()
    }
    assert {name: pair for name, pair in verdicts.items() if pair[0] != pair[1]} == {}


def test_records_with_accepted_doubts_verify_in_the_browser(house, page):
    def accepted(lines):
        return {doubt["kind"] for line in lines for doubt in json.loads(line).get("accepted", ())}

    evidence, bundle = house.evidence["doubts accepted"], house.bundles[0, 2]
    assert accepted(each["line"] for each in evidence["records"]) == {"odds", "repeat"}
    assert accepted(unpacked(bundle)[1]) == {"chips", "exceeds", "odds", "repeat"}
    page.get_by_label("The house's public key").fill(house.key)
    for name, content, words in (
        ("e.json", json.dumps(evidence).encode(), "It was a seven"),
        ("b.zip", bundle, "The totals, worked out again"),
    ):
        page.locator("#file").set_input_files(saved(content, name))
        assert shown(page).startswith("Verified. Trust: key.")
        assert words in shown(page)


def test_the_browser_agrees_on_every_step_that_a_house_could_falsify(house, page):
    given = {"public_key": house.key}
    verdicts = {
        name: (by_verify(content, given), by_browser(page, content, given))
        for name, content in forged_hands(house)
    }
    assert {name: pair for name, pair in verdicts.items() if pair[0] != pair[1]} == {}
    assert sum("hand_differs" in ours.get("codes", ()) for ours, _ in verdicts.values()) > 60


def test_the_browser_shuffles_as_the_published_vectors_do(page):
    vectors = json.loads((ROOT / "tests/game/shuffle_v1.json").read_text(encoding="utf-8"))["cases"]
    dealt = page.evaluate(
        "all => Promise.all(all.map(v => shuffle(v.seed, v.cut, v.decks)))", vectors
    )
    assert dealt == [vector["shoe"].split()[:3] for vector in vectors]


def shown(page, id="verification"):
    return page.locator(f"#{id}[aria-busy=false]").inner_text()


def test_a_reader_drops_a_page_pastes_the_keys_and_sees_the_hand(house, page):
    dropped = """text => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "e.html"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(dropped, house.page)
    assert shown(page).startswith("Not verified. Trust: none.")
    page.get_by_label("The house's public key").fill(house.key)
    page.get_by_label("Witnesses' keys").fill(house.witness)
    assert shown(page).startswith("Verified. Trust: witnessed.")
    for words in ("ann (spot 2)\t5.00\t5.00\t+40.00", "Retyped as 5♥ 8♣", "takes back the", MARKUP):
        assert words in shown(page)
    page.locator("#file").set_input_files(saved(house.page.encode() + b"Paid"))
    assert shown(page).startswith("Failed.")
    assert "+40.00" not in shown(page)


def test_a_reader_looks_up_a_hand_in_a_bundle(house, page):
    page.get_by_label("The house's public key").fill(house.key)
    page.locator("#file").set_input_files(saved(house.bundles[0, 2]))
    assert "2026-03-04\t2026-03-05\t2026-03-06" in shown(page)
    page.get_by_label("Hand, like").fill(house.hands["trips"].lower())
    page.get_by_role("button", name="Show").click()
    assert "11 to 1" in page.get_by_text("Three of a kind, which").inner_text()


def test_a_player_types_in_what_the_display_showed(house, page):
    records = [json.loads(each["line"]) for each in house.evidence["seeded"]["records"]]
    [opened], [settled] = events_of(records, "HandOpened"), events_of(records, "Settled")
    page.get_by_label("Commitment", exact=True).fill(" ".join(opened["commitment"].upper()))
    page.get_by_label("Cut").fill("lucky 7")
    page.get_by_label("Decks").select_option("2")
    for seed, verdict in ("0" * 64, "does not fit"), (settled["seed"], "seed fits"):
        page.get_by_label("Seed").fill(seed)
        page.get_by_role("button", name="Deal it again").click()
        assert verdict in shown(page, "shuffled")
    ranks = page.locator("#shuffled .card b").all_inner_texts()
    assert ranks == [card[0].replace("T", "10") for card in settled["cards"]]


def test_the_verifier_is_the_same_with_a_ledger_or_none(reddog, request):
    without = reddog.json("verifier -o first.html")["sha256"]
    request.getfixturevalue("ledger")
    assert reddog.json("verifier -o second.html")["sha256"] == without
    assert reddog.refusal("verifier -o verifier.txt") == (2, "bad_format")
