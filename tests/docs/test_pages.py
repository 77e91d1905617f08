"""The manual's links lead somewhere, and the commands and options that it names exist."""

import re
import tomllib
from pathlib import Path

import pytest
import typer.main

from wordkiln.cli.app import app

PROJECT = Path(__file__).parents[2]
PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md"), *PROJECT.glob("deploy/*.md")])
FENCED = re.compile(r"(?ms)^ *```.*?^ *```")
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*[a-z](?![\w-])")
OF_OTHER_PROGRAMS = {"--mem", "--mem-per-cpu"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def links(page):
    """Those within the project, each as a path and an anchor."""
    targets = re.findall(r"\]\(([^)\s:]+)\)", re.sub(r"`[^`]*`", "code", prose(page)))
    parts = (target.partition("#") for target in targets)
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in parts]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def options():
    """By command. Those of `wordkiln` itself are under None."""
    group = typer.main.get_command(app)
    return {
        name: {"--help", *(option for each in command.params for option in each.opts + each.secondary_opts)}
        for name, command in (group.commands | {None: group}).items()
    }


@each_page
def test_links_lead_to_files_and_headings(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    linked = {path for path, _ in links(PROJECT / "README.md")}
    assert set(PAGES) - linked == {PROJECT / "README.md"}


@each_page
def test_a_command_is_shown_with_its_own_options(page, options):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    for name, rest in re.findall(r"(?m)(?:^ *(?:\$ )?|`)wordkiln ([a-z]+)([^`\n|#]*)", text):
        unquoted = re.sub(r'"[^"]*"', "", rest)
        if name in options or OPTION.search(rest):
            assert set(OPTION.findall(unquoted)) <= options[name], f"wordkiln {name}{rest}"


@each_page
def test_an_option_that_is_named_alone_exists(page, options):
    scripts = "".join(path.read_text(encoding="utf-8") for path in PROJECT.glob("benchmarks/*.py"))
    known = set().union(*options.values(), re.findall(r'"(--[a-z-]+)"', scripts), OF_OTHER_PROGRAMS)
    spans = [span for span in re.findall(r"`([^`]+)`", prose(page)) if span.startswith("--")]
    assert {option for span in spans for option in OPTION.findall(span)} - known == set()


def test_the_changelog_has_this_version():
    version = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["version"]
    assert version.partition(".dev")[0].replace(".", "") in anchors(PROJECT / "CHANGELOG.md")
