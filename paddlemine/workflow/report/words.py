"""The report's wording. The page holds it in both languages, and shows one."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from paddlemine.common.text import read_yaml

TEMPLATES = Path(__file__).with_name("templates")
LANGUAGES = ("en", "zh")


class Word(NamedTuple):
    """A value that has its own wording."""

    key: str


@cache
def wording(language: str) -> dict[str, str]:
    return read_yaml(TEMPLATES / f"{language}.yml", "utf_8")


def percent(score: float | None) -> str:
    """Only a perfect score reads 100%, and only nothing 0%: one miner missed among thousands still shows."""
    if score is None:
        return "–"
    return f"{round(score):.0%}" if min(score, 1 - score) < 1e-12 else f"{min(max(score, 0.001), 0.999):.1%}"


def _text(value: Any, language: str) -> Any:
    if isinstance(value, Word):
        return Markup(wording(language)[value.key])
    if isinstance(value, list):
        quoted = (_text(f"“{each}”" if isinstance(each, str) else each, language) for each in value)
        return Markup(wording(language)["comma"]).join(quoted)
    if isinstance(value, str):
        return Markup("<bdi>{}</bdi>").format(value)
    return f"{value:,}" if isinstance(value, int) else percent(value)


def say(key: str, /, **values: Any) -> Markup:
    """The wording is ours and may hold tags. Values are escaped, and a float is a score."""
    return Markup().join(
        Markup('<span lang="{}">{}</span>').format(
            language,
            Markup(wording(language)[key]).format(**{name: _text(value, language) for name, value in values.items()}),
        )
        for language in LANGUAGES
    )
