"""The manual against the product, without running a model. test_docs_run.py runs its commands."""

import ast
import importlib
import re
from typing import get_args

import pytest
import typer
import yaml

from paddlemine.cli import app
from paddlemine.heating import read_thresholds
from paddlemine.monitor.outputs.settings import AnyOutput
from paddlemine.monitor.page.settings import Page
from paddlemine.monitor.settings import AnyRule
from paddlemine.monitor.site import Camera, Retention, Site, load_site
from paddlemine.monitor.truth import Truth
from paddlemine.toolkit.config import shipped_names
from paddlemine.workflow.ablate.study import read_table
from tests.manual import PAGES, ROOT, anchors, blocks, commands, links, prose, shell_lines, text_of

CLI = typer.main.get_command(app)
each_page = pytest.mark.parametrize("page", PAGES)


def leaves(command=CLI, path=()):
    if not hasattr(command, "commands"):
        return {" ".join(path): command}
    return {key: leaf for name, one in command.commands.items() for key, leaf in leaves(one, (*path, name)).items()}


def command_of(words):
    """The command that the words start with, and its arguments."""
    found = [(leaf, words[name.count(" ") + 1 :]) for name, leaf in leaves().items() if starts(words, name)]
    assert found, f"no such command: {words}"
    return found[0]


def starts(words, name):
    return words[: name.count(" ") + 1] == name.split()


def options(command):
    return {name for one in command.params for name in (*one.opts, *one.secondary_opts) if name.startswith("-")}


def section(page, heading):
    found = re.search(rf"(?ms)^#+ {re.escape(heading)}\n(.*?)(?=^#|\Z)", prose(page))
    assert found, f"{page} has no heading {heading}"
    return found[1]


@each_page
def test_the_real_command_line_takes_each_command(page):
    for words in commands(page):
        command, arguments = command_of(words)
        given = command.make_context(words[0], list(arguments)).params
        if re.fullmatch(r"[a-z_/]+", config := given.get("config") or "") and page != "docs/architecture.md":
            assert config in shipped_names()


@each_page
def test_commands_and_options_in_the_text_exist(page):
    for span in re.findall(r"`([^`]+)`", prose(page)):
        words = span.removeprefix("paddlemine ").split()
        named = {word for word in words if re.fullmatch(r"--[a-z_-]+", word)}
        if any(starts(words, name) for name in leaves()):
            assert named <= options(command_of(words)[0]) | {"--help"}, span
        else:
            assert not span.startswith("paddlemine ") or not words[0].islower() or named, span


@each_page
def test_the_scripts_that_it_runs_exist(page):
    named = re.findall(r"\b(benchmarks|tests|deploy)[/.]([a-z_/]+)(?:\.py\b| [A-Z-]|`)", text_of(page))
    for folder, name in named:
        assert (ROOT / folder / name).is_dir() or (ROOT / folder / f"{name}.py").is_file() or "python/" in name, name


@each_page
def test_each_block_of_code_is_closed(page):
    assert "```" not in prose(page)


@each_page
def test_links_and_anchors_resolve(page):
    for link in links(page):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            target = ((ROOT / page).parent / name).resolve() if name else ROOT / page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page_and_picture():
    reached, waiting = set(), [ROOT / "README.md"]
    while waiting:
        if (path := waiting.pop()) not in reached:
            reached.add(path)
            if path.suffix == ".md" and path.exists():
                waiting += [(path.parent / link.partition("#")[0]).resolve() for link in links(path)]
    assert {path for path in (ROOT / "docs").rglob("*") if path.is_file()} <= reached


def test_the_pages_that_the_code_names_exist():
    files = [
        path for folder in ("paddlemine", "benchmarks", "deploy", "configs") for path in (ROOT / folder).rglob("*")
    ]
    texts = [text_of(path) for path in files if path.suffix in (".py", ".yml")]
    named = {name for text in texts for name in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named and named <= set(PAGES)


def test_both_readmes_have_the_same_commands_links_and_code():
    english, chinese = "README.md", "README_zh.md"
    assert shell_lines(english) == shell_lines(chinese)
    assert links(english)[1:] == links(chinese)[1:]
    assert set(re.findall(r"`[^`]+`", prose(english))) == set(re.findall(r"`[^`]+`", prose(chinese)))
    figures = (sorted(re.findall(r"\d+\.\d+", prose(page))) for page in (english, chinese))
    assert next(figures) == next(figures)


def test_ci_runs_the_test_command_of_the_readme():
    (words,) = (words for words in shell_lines("README.md") if "pytest" in words)
    assert " ".join(words) in text_of(".ci/run").splitlines()


@each_page
def test_python_compiles_and_yaml_is_valid(page, tmp_path, monkeypatch):
    """Configs need a toolkit, so test_docs_run.py tries those."""
    for code in blocks(page, "python"):
        ast.parse(code)
    for text in blocks(page, "yaml"):
        (path := tmp_path / "block.yml").write_text(text, encoding="utf-8")
        for name in re.findall(r"\$\{(\w+)\}", text):
            monkeypatch.setenv(name, "a password")
        keys = yaml.safe_load(text)
        if "cameras" in keys:
            load_site(path)
        elif "events" in keys:
            Truth.model_validate(keys)
        elif "graham" in keys:
            read_thresholds(path)
        elif "ablation" in keys:
            read_table(path, baselines=False)


@pytest.mark.parametrize("name", leaves())
def test_the_reference_has_each_command_with_exactly_its_options(name):
    page = "docs/reference/commands.md"
    listed = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", section(page, f"`{name}`")))
    assert listed == options(leaves()[name]) - {"--save_dir", "--model_path", "--batch_size", "--opts"}


@pytest.mark.parametrize(
    "schema", [Site, Camera, Retention, Page, *get_args(get_args(AnyRule)[0]), *get_args(AnyOutput)]
)
def test_the_reference_has_each_key_of_the_site_file(schema):
    text = prose(f"docs/reference/{'outputs' if schema in get_args(AnyOutput) else 'site'}.md")
    assert not [key for key in schema.model_fields if f"`{key}`" not in text]


def test_the_reference_has_the_version_of_each_stored_format():
    rows = re.findall(r"(?m)^\| \[?([\w ]+?)(?:\]\S+)? \|[^|]+\| (\d+) \|", text_of("docs/reference/formats.md"))
    modules = {
        "Dataset": "data.dataset",
        "Run": "workflow.run",
        "Bundle": "runtime.bundle",
        "Heating model": "heating.model",
        "Ablation table": "workflow.ablate.folder",
        "Ablation study": "workflow.ablate.study",
        "Event store": "monitor.database",
        "Held speed requests": "monitor.remembered",
        "Register map": "monitor.outputs.registers",
        "Site file": "monitor.site",
        "Truth file": "monitor.truth",
    }
    written = {name: str(importlib.import_module(f"paddlemine.{module}").FORMAT) for name, module in modules.items()}
    assert dict(rows).items() >= written.items()


@pytest.mark.parametrize("recipe", sorted({"heating", *(name.partition("/")[0] for name in shipped_names())}))
def test_each_recipe_has_a_page_of_the_same_shape(recipe):
    headings = re.findall(r"(?m)^## (.*)$", prose(f"docs/recipes/{recipe}.md"))
    assert headings == ["Commands", "Data", "Results", "Presets", "The paper"]
