"""Text and YAML files as users save them, and the files whose shape we define."""

import codecs
import math
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
import pydantic
import yaml

from paddlemine.common.atomic import write_bytes
from paddlemine.common.errors import InputError

MAX_YAML_BYTES = 1 << 20
S = TypeVar("S", bound="Schema")


class Schema(pydantic.BaseModel):
    """Base of every file that we define: an unknown key is an error."""

    model_config = pydantic.ConfigDict(extra="forbid")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(
                path, f"it is larger than the limit of {limit >> 20} MB.", "Check that it is the right file."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(path, f"it cannot be read ({error.strerror}).", "Check the path.") from None


def check_encoding(name: str | None) -> None:
    try:
        codecs.lookup(name or "utf_8")
    except LookupError:
        raise InputError(f"--encoding {name}", "it is unknown.", "Try utf-8, gbk, utf-16 or cp1252.") from None


def read_text(path: Path, limit: int, encoding: str | None = None) -> str:
    """The text of a UTF-8, UTF-16 or GBK file of at most `limit` bytes."""
    encodings = [encoding] if encoding else ["utf_8", "utf_16", "gb18030"]
    matches = charset_normalizer.from_bytes(read_bytes(path, limit), cp_isolation=encodings, threshold=math.inf)
    # Valid UTF-8 is UTF-8: by likeness to a language, accents beside Chinese would be read as GBK.
    match = next((match for match in matches if match.encoding == "utf_8"), matches.best())
    # UTF-16 without its byte-order mark passes for UTF-8 full of zeros.
    if match is None or "\0" in str(match):
        raise InputError(path, f"it is not text in {' or '.join(encodings)}.", "Save it again as UTF-8.")
    return str(match).removeprefix("\ufeff")


def read_yaml(
    path: Path, encoding: str | None = None, loader: type[yaml.SafeLoader] = yaml.SafeLoader
) -> dict[str, Any]:
    try:
        content = yaml.load(read_text(path, MAX_YAML_BYTES, encoding), loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(path, f"it is not valid YAML: {' '.join(str(error).split())}", "Correct the file.") from None
    if not isinstance(content, dict):
        raise InputError(path, "it holds no `key: value` lines.", "Check that it is the right file.")
    return content


class TextLoader(yaml.SafeLoader):
    """Keeps every scalar as text, where YAML would make False of `no`, and 20 of `024`."""

    yaml_implicit_resolvers = {}  # noqa: RUF012


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def write_yaml(path: Path, content: dict[str, Any], ascii_only: bool = False) -> None:
    """Write whole or not at all. `ascii_only` escapes other letters, for readers that use the locale's encoding."""
    text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=not ascii_only, default_flow_style=None)
    write_bytes(path, text.encode("utf-8"))


def validate(schema: type[S], content: object, where: object, remedy: str, context: object = None) -> S:
    """Check `content` against `schema`, and report all that is wrong in one message."""
    try:
        return schema.model_validate(content, context=context)
    except pydantic.ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: "
            + ("unknown key" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        ]
        raise InputError(where, "; ".join(faults) + ".", remedy) from None


def read_versioned(path: Path, schema: type[S], newest: int, remedy: str) -> S:
    """Read a YAML file that we wrote, whose `format` key is its format version."""
    content = read_yaml(path, "utf_8")
    check_format(path, content.get("format"), newest)
    return validate(schema, content, path, remedy)


def check_format(path: Path, version: object, newest: int) -> None:
    if isinstance(version, int) and version > newest:
        cause = f"it has format {version}, and this paddlemine reads up to format {newest}."
        raise InputError(path, cause, "Upgrade paddlemine on this machine.")
