"""The bundle on disk: its files, and `bundle.yml`, which describes and checksums them."""

import hashlib
import json
from pathlib import Path
from typing import Any, get_args

from paddlemine.common.errors import InputError
from paddlemine.common.text import S, Schema, check_format, read_yaml, validate, write_yaml
from paddlemine.runtime.spec import ModelSpec, TaskName

FORMAT = 1
MARKER = "bundle.yml"
STOCK = "model"  # .json and .pdiparams, with the toolkit's own input and output
FAST = "model_uint8"  # .json and .pdiparams. This and the two below take BGR uint8 (1, H, W, 3)
ONNX = "model.onnx"
INT8 = "model_int8"  # .xml and .bin
PROBES = "probes.npz"
REMEDY = "Copy the whole bundle again from the machine that exported it, or export it again."
USES = dict.fromkeys(get_args(TaskName), "It reads pictures: use `paddlemine predict` or `paddlemine.load`.") | {
    "heating": "It reads gas tables: use `paddlemine heating predict` or `paddlemine.heating.load`. Its scores are in "
    "its report.json."
}


class PrecisionRecord(Schema):
    score: float  # the task's headline score on the validation frames
    admitted: bool
    reason: str = ""  # why it was not
    probe_error: float  # how far it was from the probes' expected outputs on the exporting machine


class Manifest(ModelSpec):
    format: int
    metric: str
    validation_frames: int
    precisions: dict[str, PrecisionRecord]
    versions: dict[str, str]
    files: dict[str, str]  # SHA-256 by name
    checksum: str  # of every other key here: swapped class names would raise the wrong alarm


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _content_digest(content: dict[str, Any]) -> str:
    rest = {key: value for key, value in content.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(rest, sort_keys=True, default=str).encode()).hexdigest()


def seal(folder: Path, schema: type[S], version: int, **fields: Any) -> S:
    """Write `bundle.yml` for the files now in `folder`. `schema` has the keys `format`, `files` and `checksum`."""
    files = {path.name: _file_digest(path) for path in sorted(folder.iterdir()) if path.name != MARKER}
    manifest = schema.model_validate({"format": version, "files": files, "checksum": "", **fields})
    content = {"format": version, **manifest.model_dump(mode="json")}
    content["checksum"] = _content_digest(content)
    write_yaml(folder / MARKER, content)
    return schema.model_validate(content)


def write_manifest(folder: Path, spec: ModelSpec, **records: Any) -> Manifest:
    """Describe the files now in `folder`."""
    return seal(folder, Manifest, FORMAT, **{key: getattr(spec, key) for key in ModelSpec.model_fields}, **records)


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a bundle that is whole and unaltered."""
    return read_sealed(folder, Manifest, FORMAT, "export")


def read_sealed(folder: Path, schema: type[S], newest: int, writer: str) -> S:
    """What `seal` wrote, if nothing has changed since. `writer` is the command that makes such bundles."""
    path = folder / MARKER
    if not path.is_file():
        raise InputError(
            folder, f"it is not a bundle: it has no {MARKER}.", f"Give a folder that `paddlemine {writer}` wrote."
        )
    content = read_yaml(path, "utf_8")
    task = str(content.get("task"))
    if task in USES and task not in get_args(schema.model_fields["task"].annotation):
        raise InputError(folder, f"it is a {task} model, which cannot be used here.", USES[task])
    check_format(path, content.get("format"), newest)
    manifest = validate(schema, content, path, REMEDY)
    if content["checksum"] != _content_digest(content):
        raise InputError(path, "it was altered after export: its checksum does not match.", REMEDY)
    for name, digest in content["files"].items():
        if Path(name).name != name or not (folder / name).is_file():
            raise InputError(folder / name, "this file of the bundle is missing.", REMEDY)
        if _file_digest(folder / name) != digest:
            raise InputError(folder / name, "it is truncated or altered: its checksum does not match.", REMEDY)
    return manifest
