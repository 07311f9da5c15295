import ast
import re
import shlex
import shutil
from pathlib import Path

import pytest

from reddog_ledger.service.demo import play_demo
from tests.docs import reference
from tests.support import ROOT, Shell, in_a_process

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCE = [file for folder in ("ledger", "cli", "schemas") for file in (ROOT / folder).rglob("*.py")]
CARRIES_A_CODE = r"(BadInput|Refused|Unusable|CheckFailed|[Ff]inding|_refusal|_about|_fault)$"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    play_demo(folder / "demo.db")
    shutil.copytree(ROOT / "docs/examples", folder / "docs/examples")
    return folder


@pytest.fixture
def shell(demo_folder, tmp_path, monkeypatch):
    shutil.copytree(demo_folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("REDDOG_DB", "demo.db")
    for name in ("REDDOG_PIN", "REDDOG_NEW_PIN", "REDDOG_APPROVER_PIN"):
        monkeypatch.setenv(name, "1234")
    return Shell()


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda page: page.name)
def test_a_pages_commands_work(shell, page, monkeypatch):
    """The README's lines that install are left to .ci/run, and the demo is played already."""
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("export "):
            monkeypatch.setenv(*line.removeprefix("export ").split("="))
        elif line.startswith("reddog console "):
            type_the_practice_hand(line.removeprefix("reddog "), page)
        elif line != "reddog demo" and not line.startswith("python3 "):
            assert line.startswith("reddog ")
            command, _, file = line.removeprefix("reddog ").partition(" > ")
            said = shell(command)
            if file:
                Path(file).write_text(said, encoding="utf-8")


def type_the_practice_hand(command, page):
    """The page's first table gives lines to type, and what the console then shows."""
    table = re.search(r"(?m)(^\|.*\n)+", page.read_text(encoding="utf-8"))[0]
    typed, shown = re.findall(r"(?m)^\| `(.+?)`", table), re.findall(r"(?m)`([^`]+)` \|$", table)
    ran = in_a_process(command, input="\n".join(typed))
    assert ran.status == 0, ran.err
    assert shown
    assert [words for words in shown if words not in ran.out] == []


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_a_pages_python_works(shell, page):
    """Each page's code makes its own assertions."""
    exec("".join(blocks(page, "python")), {})


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_every_commands_example_is_understood(shell):
    for path, command in reference.commands():
        example = reference.example_of(command)
        assert example.startswith(path)
        assert example in shell(f"{path.removeprefix('reddog')} --help")
        # Parsed and not run, since examples such as a void do not follow one from another.
        command.make_context(path, shlex.split(example.removeprefix(path)))


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_reference_is_what_the_code_gives(name):
    """To mend it: python -m tests.docs.reference"""
    assert (reference.FOLDER / name).read_text(encoding="utf-8") == reference.page(name)


def test_the_list_of_codes_is_the_codes_in_the_source():
    page = (reference.FOLDER / "errors.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"(?m)^\| `(\w+)`", page.partition("## Limits")[2]))
    literals, raised = set(), set()
    for node in (node for file in SOURCE for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Constant):
            literals.add(node.value)
        elif isinstance(node, ast.Call) and re.search(CARRIES_A_CODE, ast.unparse(node.func)):
            values = [*node.args[:2], *(each.value for each in node.keywords if each.arg == "code")]
            texts = (each.value for each in values if isinstance(each, ast.Constant))
            raised |= {text for text in texts if re.fullmatch(r"[a-z]+(_[a-z]+)+", str(text))}
    assert raised - listed == set()
    assert listed - literals == set()
