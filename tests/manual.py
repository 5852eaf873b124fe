"""The manual's pages, as the blocks, commands and links that they hold."""

import re
import shlex
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/**/*.md", "benchmarks/*.md")
    for path in sorted(ROOT.glob(pattern))
]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.S | re.M)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", text_of(page))


def blocks(page, *languages):
    return [textwrap.dedent(body) for language, body in FENCE.findall(text_of(page)) if language in languages]


def shell_lines(page):
    """Each command of the page's shell blocks, as words."""
    text = "".join(blocks(page, "sh", "bat")).replace("\\\n", " ").replace("&&", "\n")
    return [words for line in text.splitlines() if (words := shlex.split(line, comments=True))]


def commands(page):
    """The arguments of each call of `paddlemine`, also through uv or Paddle's launcher."""
    return [words[words.index("paddlemine") + 1 :] for words in shell_lines(page) if "paddlemine" in words[:-1]]


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", prose(page))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)$", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
