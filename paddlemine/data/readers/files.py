"""Annotation files as data: within stated limits, and with nothing in them run or expanded."""

import io
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import yaml
from defusedxml import DefusedXmlException, ElementTree

from paddlemine.common.errors import InputError
from paddlemine.common.text import TextLoader, read_text, read_yaml
from paddlemine.data.source import limit_shapes

MAX_ANNOTATION_BYTES = 128 << 20  # of one picture; Labelme embeds the picture
MAX_PLAIN_BYTES = 4 << 20  # the same, in a format that embeds nothing
MAX_SET_BYTES = 512 << 20  # of a COCO file or a list
MAX_NESTING = 64
RESAVE = "Save or export it again from the labelling tool."
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


class _Shallow(TextLoader):
    def fetch_flow_collection_start(self, token: Any) -> None:
        if self.flow_level >= MAX_NESTING:  # PyYAML would take seconds to reach its own limit
            raise yaml.YAMLError(f"it is nested more than {MAX_NESTING} levels deep.")
        super().fetch_flow_collection_start(token)


def _too_deep(path: Path) -> InputError:
    return InputError(path, f"it is nested more than {MAX_NESTING} levels deep.", "Check that it is the right file.")


def _check_depth(text: str, path: Path) -> None:
    unescaped = re.sub(r"\\.", "", text) if "\\" in text else text
    marks = np.frombuffer(unescaped.encode("utf-8", "replace").translate(None, _NOT_STRUCTURE), np.uint8)
    brackets = marks[~np.logical_xor.accumulate(marks == ord('"')) & (marks != ord('"'))]
    # Opening brackets have this bit set. The sum passes the limit before it can wrap around.
    if (np.cumsum((brackets & 2).view(np.int8) - 1, dtype=np.int8) > MAX_NESTING).any():
        raise _too_deep(path)


def parse_json(text: str, path: Path, hook: Callable[[dict], Any] | None = None) -> Any:
    """None for an empty file."""
    _check_depth(text, path)
    try:
        return json.loads(text, object_hook=hook) if text.strip() else None
    except ValueError as error:
        raise InputError(path, f"it is not valid JSON ({error}).", RESAVE) from None


def read_xml(path: Path, encoding: str | None) -> Element | None:
    """The root, with every tag in lower case and without its namespace. None for an empty file."""
    # The declaration names the encoding that the file had before someone saved it again.
    text = re.sub(r"^\s*<\?xml[^>]*\?>", "", read_text(path, MAX_PLAIN_BYTES, encoding), flags=re.IGNORECASE)
    limit_shapes(text.count("<object>"), path)
    depth, element = 0, None
    try:
        for event, element in ElementTree.iterparse(io.StringIO(text), ("start", "end")) if text.strip() else ():
            element.tag = element.tag.rpartition("}")[2].lower()
            depth += 1 if event == "start" else -1
            if depth > MAX_NESTING:
                raise _too_deep(path)
    except DefusedXmlException:
        raise InputError(path, "it declares an XML entity, which is never expanded.", RESAVE) from None
    except ElementTree.ParseError as error:
        raise InputError(path, f"it is not valid XML ({error}).", RESAVE) from None
    return element


def read_settings(path: Path, encoding: str | None) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in read_yaml(path, encoding, _Shallow).items()}


def read_lines(path: Path, limit: int, encoding: str | None) -> list[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers."""
    lines = enumerate((line.strip() for line in read_text(path, limit, encoding).splitlines()), 1)
    return [(number, line) for number, line in lines if line and not re.match(r"#(\s|$)", line)]


def glimpse(path: Path) -> bytes:
    """The start and the end of a file, enough to tell its format in any encoding."""
    try:
        with path.open("rb") as file:
            start = file.read(4096)
            file.seek(max(file.tell(), path.stat().st_size - 4096))
            return (start + file.read()).replace(b"\0", b"").lower()
    except OSError:
        return b""  # the reader that wants the file names the fault
