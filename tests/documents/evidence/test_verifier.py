"""`verify` and the verifier, in Chromium and in Firefox, give one verdict on every file."""

import json
import shutil
from base64 import b64encode
from contextlib import chdir
from importlib.util import find_spec
from unittest.mock import patch

import pytest

from reddog_ledger import BadInput, verify, write_verifier
from reddog_ledger.display import format_cards
from tests.documents.evidence.bundles import unpacked
from tests.documents.evidence.firefox import firefox
from tests.documents.evidence.specimens import MARKUP, House, forged_hands, saved, specimens
from tests.support import ROOT, events_of, play, require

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


@pytest.fixture(scope="module")
def fox(tmp_path_factory):
    require(program := shutil.which("firefox-esr"), "Firefox")
    with firefox(program, tmp_path_factory.mktemp("firefox")) as started:
        yield started


@pytest.fixture(params=["chromium", "firefox"])
def either(request, tmp_path):
    """The verifier in each browser, which the test reaches only through `evaluate`."""
    if request.param == "chromium":
        return request.getfixturevalue("page")
    write_verifier(file := tmp_path / "verifier.html")
    (started := request.getfixturevalue("fox")).goto(file.as_uri())
    return started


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


def test_the_browser_gives_each_file_the_same_verdict(files, ours, either):
    verdicts = {
        name: (ours[name], by_browser(either, content, given))
        for name, (content, given, _) in files.items()
    }
    assert {name: pair for name, pair in verdicts.items() if pair[0] != pair[1]} == {}


def test_records_with_accepted_doubts_verify_in_the_browser(house, page):
    def accepted(lines):
        return {doubt["kind"] for line in lines for doubt in json.loads(line).get("accepted", ())}

    evidence, bundle = house.evidence["doubts accepted"], house.bundles[0, 2]
    assert accepted(each["line"] for each in evidence["records"]) == {"odds"}
    assert accepted(unpacked(bundle)[1]) == {"chips", "exceeds", "odds", "repeat"}
    page.get_by_label("The house's public key").fill(house.key)
    for name, content, words in (
        ("e.html", (house.folder / "case.html").read_bytes(), "It was a seven"),
        ("b.zip", bundle, "The totals, worked out again"),
    ):
        page.locator("#file").set_input_files(saved(content, name))
        assert shown(page).startswith("Verified. Trust: key.")
        assert words in shown(page)


def test_the_browser_agrees_on_every_step_that_a_house_could_falsify(house, either):
    given = {"public_key": house.key}
    verdicts = {
        name: (by_verify(content, given), by_browser(either, content, given))
        for name, content in forged_hands(house)
    }
    assert {name: pair for name, pair in verdicts.items() if pair[0] != pair[1]} == {}
    assert sum("hand_differs" in ours.get("codes", ()) for ours, _ in verdicts.values()) > 60


def test_the_browser_shuffles_as_the_published_vectors_do(either):
    vectors = json.loads((ROOT / "tests/game/shuffle_v1.json").read_text(encoding="utf-8"))["cases"]
    dealt = either.evaluate(
        "all => Promise.all(all.map(v => shuffle(v.seed, v.cut, v.decks)))", vectors
    )
    assert dealt == [vector["shoe"].split()[:3] for vector in vectors]


def shown(page, id="verification"):
    """What the page says, after the name of the file."""
    return page.locator(f"#{id}[aria-busy=false]").inner_text().partition("\n")[2].lstrip()


USE = """async ({ fields = {}, files = [], output }) => {
  for (const [id, value] of Object.entries(fields)) {
    document.getElementById(id).value = value;
    document.getElementById(id).dispatchEvent(new Event("input", { bubbles: true }));
  }
  const shown = document.getElementById(output);
  if (output === "shuffled") document.querySelector("#shuffle-form button").click();
  else {
    const drop = new Event("drop", { bubbles: true });
    drop.dataTransfer = { files: files.map(([name, text]) => new File([text], name)) };
    document.body.dispatchEvent(drop);
  }
  while (shown.ariaBusy === "true") await new Promise((wake) => setTimeout(wake, 10));
  const verdicts = [...shown.querySelectorAll(".verdict")];
  return verdicts.map((one) => [one.previousSibling?.innerText, one.classList[1], one.innerText]);
}"""


def test_each_dropped_file_has_its_own_verdict_and_a_key_file_is_the_key(house, either):
    files = [("a.html", house.page), ("b.html", house.page + "Paid"), ("c.txt", "Dear sir")]
    dropped = [*files, ("house.key", f"\ufeff{house.key}\r\n")]
    verdicts = either.evaluate(USE, {"files": dropped, "output": "verification"})
    assert [(name, tone, words.split(".")[0]) for name, tone, words in verdicts] == [
        ("a.html", "sound", "Verified"),
        ("b.html", "failed", "Failed"),
        ("c.txt", "failed", "Not checked"),
    ]


def test_a_file_under_the_earlier_key_is_said_to_be_so(path, ledger, either, tmp_path):
    play(ledger, "5h 9c 7d", {"ann": 10})
    ledger.write_evidence("T1-1", file := tmp_path / "e.json")
    path.with_name("reddog.db.signing-key").unlink()
    ledger.replace_signing_key(reason="A leak")
    key = ledger.info().public_key
    given = {"fields": {"key": key}, "files": [("e.json", file.read_text())]}
    [(_, tone, words)] = either.evaluate(USE, given | {"output": "verification"})
    [finding] = verify(file, public_key=key).findings
    assert (tone, "the house's earlier key" in finding.message) == ("failed", True)
    assert finding.message in words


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
    for words in ("ann (spot 2)\t5.00\t5.00\t+40.00", "Retyped as 5♥ 8♣", "takes back the"):
        assert words in shown(page)
    page.locator("#file").set_input_files(house.folder / "markup.html")
    assert MARKUP in shown(page)
    page.locator("#file").set_input_files(saved(house.page.encode() + b"Paid"))
    assert shown(page).startswith("Failed.")
    assert "+40.00" not in shown(page)


def test_a_reader_looks_up_a_hand_in_a_bundle(house, page):
    page.get_by_label("The house's public key").fill(house.key)
    page.locator("#file").set_input_files(saved(house.bundles[0, 2]))
    assert "The totals, worked out again" in shown(page)
    days = page.locator(".days td:first-child").all_inner_texts()
    assert days == ["2026-03-04", "2026-03-05", "2026-03-06"] * 2
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 960})
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    page.emulate_media(media="screen")
    page.get_by_label("Hand, like").fill(house.hands["trips"].lower())
    page.get_by_role("button", name="Show").click()
    assert "11 to 1" in page.get_by_text("Three of a kind, which").inner_text()


def test_a_shuffle_is_green_only_over_the_cards_that_the_player_saw(house, either):
    records = [json.loads(each["line"]) for each in house.evidence["seeded"]["records"]]
    [opened], [settled] = events_of(records, "HandOpened"), events_of(records, "Settled")
    commitment, cards = opened["commitment"], settled["cards"]
    right = {"shown": commitment, "seen": " ".join(cards), "seed": settled["seed"]}
    right |= {"cut": "lucky 7", "decks": "2"}

    def tone(**changed):
        [(_, tone, _)] = either.evaluate(USE, {"fields": right | changed, "output": "shuffled"})
        return tone

    assert tone() == tone(shown=" ".join(commitment[:12].upper())) == "sound"
    assert tone(cut=" lucky  7 ") == tone(seen=format_cards(cards)) == "sound"
    slips = {"cut": "lucky 8", "decks": "3", "seed": "0" * 64, "shown": commitment[:11], "seen": ""}
    assert {tone(**{name: slip}) for name, slip in slips.items()} == {"failed"}
    assert tone(seen=" ".join(cards[::-1])) == "failed"


def test_the_verifier_is_the_same_with_a_ledger_or_none(reddog, request):
    without = reddog.json("verifier -o first.html")["sha256"]
    request.getfixturevalue("ledger")
    assert reddog.json("verifier -o second.html")["sha256"] == without
    assert reddog.refusal("verifier -o verifier.txt") == (2, "bad_format")


def test_a_dropped_checkpoint_is_the_one_that_was_kept(house, either):
    files = [("k", house.key), ("kept", house.kept), ("e.json", json.dumps(house.since))]
    [(name, tone, _)] = either.evaluate(USE, {"files": files, "output": "verification"})
    kept = either.evaluate("() => document.getElementById('checkpoint').value")
    assert (name, tone, kept) == ("e.json", "sound", house.kept.strip())
