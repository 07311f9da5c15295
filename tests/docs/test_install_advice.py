"""The package's name is ours on no registry, so to install it by name could fetch anyone's code."""

import re

import pytest

from tests.support import ROOT

BY_NAME = re.compile(
    r"(?i)\b(install|upgrade|uvx|pipx run|(uv|poetry|pdm) add)(\s+(-\S+|the|program|package))*"
    r"\s+(<code>|[`'\"])*reddog[-_.]ledger(?!\S*\s*@)"
    r"|\b(pip\w*|uv tool|conda) install(\s+-\S+)*\s+['\"]?reddog\b(?!\S*\s*@)"
)


@pytest.mark.parametrize(
    ("advice", "by_name"),
    [
        ("pip install -U 'reddog-ledger[postgres]'", True),
        ("Install the program\n<code>reddog-ledger</code>", True),
        ("pipx install reddog", True),
        ("pip install '.[postgres]'", False),
        ("pip install 'reddog-ledger[postgres] @ git+file:///src'", False),
    ],
)
def test_advice_to_install_by_name_is_recognised(advice, by_name):
    assert bool(BY_NAME.search(advice)) == by_name


def test_no_page_message_or_template_advises_an_install_by_name():
    folders = (ROOT / name for name in ("docs", "ledger", "cli", "schemas"))
    files = [ROOT / "README.md", *(file for folder in folders for file in folder.rglob("*"))]
    texts = {
        file: file.read_text(errors="replace")
        for file in files
        if file.suffix in (".md", ".py", ".html", ".js", ".txt")
    }
    assert len(texts) > 100
    assert [file for file, text in texts.items() if BY_NAME.search(text)] == []
