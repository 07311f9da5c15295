import re
from html import unescape

from tests.cli.console.picture import PICTURE, picture


def words_of(svg):
    return unescape(" ".join(re.findall(r"<text[^>]*>([^<]*)", svg))).split()


def test_the_picture_in_the_docs_is_todays_console(tmp_path):
    kept = PICTURE.read_text(encoding="utf-8")
    assert "Commitment" in words_of(kept)
    assert words_of(kept) == words_of(picture(tmp_path)), "python -m tests.cli.console.picture"


def test_the_picture_loads_nothing():
    svg = PICTURE.read_text(encoding="utf-8")
    assert re.findall(r"https?:[^\"]*|url\([^#]|href|@import", svg) == [
        "http://www.w3.org/2000/svg"
    ]
