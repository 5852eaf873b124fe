"""Reading the YAML that a site engineer writes by hand, and that holds passwords."""

import os
import re
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

import yaml

from paddlemine.common.errors import InputError
from paddlemine.common.text import check_format, read_yaml

VARIABLE = re.compile(r"\$\{(\w+)\}")
MAX_VALUES = 200_000
SYNTAX = (
    "Indent with plain spaces, and put one after each colon, which must be : and not ：. "
    "Put single quotes around a password or a Windows path, and around a value with a comma or ${...} inside { }."
)


class _Loader(yaml.SafeLoader):
    """Every value is text until the schema reads it, so a camera named 010 or `no` keeps its name."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def get_mark(self) -> yaml.Mark:
        """Without the line's text, which may hold a password."""
        return yaml.Mark("the file", self.index, self.line, self.column, None, 0)

    def fetch_tag(self) -> None:
        """PyYAML's own messages would quote a password that starts with ! or *."""
        raise yaml.MarkedYAMLError(problem="a value starts with !", problem_mark=self.get_mark())

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        if isinstance(event, yaml.AliasEvent) and event.anchor not in self.anchors:
            raise yaml.MarkedYAMLError(problem="a value starts with *", problem_mark=self.get_mark())
        return super().compose_node(parent, index)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """A second `rules:` would silently replace the first, and `password: #1` would silently set none."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key, value in node.value:
            # Not named: after a stray comma or a missing space, the key is a piece of a password.
            if value.tag.endswith(":null") and not value.value and key.value != "page":
                raise yaml.MarkedYAMLError(problem="a key has no value", problem_mark=key.start_mark)
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return node


def read_document(path: Path, newest: int) -> dict[str, Any]:
    try:
        content = read_yaml(path, loader=_Loader)
    except InputError as error:
        raise InputError(path, error.cause, SYNTAX if "YAML" in error.cause else error.remedy) from None
    version = str(content.get("format", 1))
    check_format(path, int(version) if version.isdecimal() else None, newest)
    stack: list[Any] = [content]
    for _ in range(MAX_VALUES):  # aliases can repeat a value without end
        if not stack:
            return content
        value = stack.pop()
        stack += value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    raise InputError(path, f"it holds more than {MAX_VALUES:,} values.", "Check that it is the right file.")


def with_variables(value: Any, where: Path) -> Any:
    """Replace each `${NAME}` from the environment. Before an address's `@`, it is percent-encoded."""
    if isinstance(value, dict):
        return {key: with_variables(item, where) for key, item in value.items()}
    if isinstance(value, list):
        return [with_variables(item, where) for item in value]
    if not isinstance(value, str):
        return value

    def replace(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise InputError(where, f"the environment variable {match[1]} is not set.", "Set it, and start again.")
        in_login = "://" in value[: match.start()] and "@" in value[match.end() :]
        return quote(os.environ[match[1]], safe="") if in_login else os.environ[match[1]]

    return VARIABLE.sub(replace, value)
