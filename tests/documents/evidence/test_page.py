from html.parser import HTMLParser
from pathlib import Path

import pytest

from reddog_ledger import Correction
from tests.documents.evidence.files import verify
from tests.support import SUPERVISOR, dollars, events_of, play, rewrite


class Page(HTMLParser):
    def __init__(self, ledger, hand, name="e.html"):
        super().__init__()
        self.tags, self.attributes, self._words = [], [], []
        ledger.write_evidence(hand, name)
        self.source = Path(name).read_text(encoding="utf-8")
        self.feed(self.source.partition("<details>")[0])
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self._words.append(data)


def test_the_page_tells_the_hand_and_its_payout_in_local_time_and_no_claim(clock, ledger):
    play(ledger, "5h 9c 7d", {"ann": 25, "bo": 10})
    clock.tick(24 * 3600)
    ledger.open_dispute("T1-1", "ann", dollars(50), claim="I raised")
    raised = Correction(raises={"ann": dollars(25)})
    ledger.resolve_dispute("D1", "upheld", reason="On the footage", correction=raised)
    page = Page(ledger, "T1-1")
    for expected in (
        "Wednesday 4 March 2026 at 15:00 CST",
        "The records agree with the rules",
        "is shown as corrected",
        "ann 25.00 25.00 (25.00 + 25.00) × 2 +100.00",
        "bo 10.00 none 10.00 × 2 +20.00",
        "15:00:00 manager Third card 7♦",
        "2026-03-05 15:00 manager Corrected",
        "reddog verify e.html --public-key KEY",
    ):
        assert expected in page.text
    assert page.tags.count("svg") == 3
    assert "I raised" not in page.source


@pytest.mark.parametrize(
    ("cards", "words"),
    [
        ("5h 7c 6d", "falls between them, so the hand wins and pays 5 to 1"),
        ("5h 9c 9d", "does not fall strictly between them, so the hand loses"),
        ("8c 8d 8h", "three of a kind, which pays 11 to 1"),
        ("4s 4h Td", "The third card, 10♦, does not match"),
        ("Qs Kd", "are consecutive, so the hand is a push"),
        ("5h 9c", "The third card has not been drawn"),
    ],
)
def test_the_result_is_in_plain_words(ledger, cards, words):
    assert words in Page(ledger, play(ledger, cards, {"ann": 5}).hand).text


def test_a_hand_with_no_cards_has_a_page_before_and_after_it_is_void(ledger):
    ledger.ante("T2", "ann", dollars(5))
    assert "ann 5.00 none in play" in Page(ledger, "T2-1").text
    ledger.void("T2-1", reason="Fire drill")
    assert "ann 5.00 none returned" in Page(ledger, "T2-1").text


def test_a_mispaid_hand_says_so_and_shows_what_was_recorded(ledger, path):
    play(ledger, "5h 9c 7d", {"ann": 25})
    rewrite(path, lambda records: events_of(records, "Settled")[0]["seats"][0].update(net=100))
    text = Page(ledger, "T1-1").text
    assert "The records do not hold up" in text
    assert "ann 25.00 none +1.00" in text
    assert "agree" not in text


def test_a_paper_hand_shows_what_the_sheet_paid_and_not_who_was_overdrawn(clock, ledger):
    ledger.add_player("cy")
    Path("hands.csv").write_text(
        "table,hand,time,player,ante,raise,card1,card2,card3,paid\n"
        "T1,1,2026-03-04 14:00,cy,500,no,5h,9c,7d,1000\n"
        "T1,1,2026-03-04 14:00,ann,25,yes,5h,9c,7d,50\n"
    )
    ledger.import_hands("hands.csv")
    mispaid = "ann was paid +50.00 on paper, and the rules' +100.00 is posted"
    text = Page(ledger, "T1-1").text
    assert mispaid in text
    assert "Copied from paper hand 1 on 2026-03-04" in text
    [irregular] = [entry for entry in verify("e.html").events if entry.type == "Irregularity"]
    assert mispaid in irregular.summary
    assert "copied from paper on 2026-03-04" in " ".join(verify("e.html").not_established)


def test_markup_in_a_claim_a_cut_or_a_reason_stays_text(ledger):
    markup = '<script>alert(1)</script><pre id="reddog-evidence"><img src=x onerror=alert(2)>'
    ledger.ante("T2", "ann", dollars(5))
    ledger.deal("T2", cut=markup)
    ledger.open_dispute("T2-1", "ann", 1, claim=markup)
    ledger.resolve_dispute("D1", "upheld", reason=markup, void=True)
    page = Page(ledger, "T2-1", "<i>.html")
    assert page.text.count(markup) >= 2
    assert not {"script", "img", "i"} & set(page.tags)
    assert "<script" not in page.source
    assert verify("<i>.html").ok


def test_the_page_fetches_nothing_and_holds_no_name_or_balance(ledger):
    ledger.add_player("cy", name="Cyrus Vale")
    ledger.buy_in("cy", dollars(777_777), tender="wire", approver=SUPERVISOR)
    page = Page(ledger, play(ledger, "Qs Kd", {"ann": 5, "cy": 5}).hand)
    assert not {"src", "href"} & {name for name, _ in page.attributes}
    for absent in ("url(", "@import", "Cyrus", "777,777", "77777700"):
        assert absent not in page.source
