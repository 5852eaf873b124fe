"""Imports point one way, and a site machine needs no framework."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import paddlemine

ROOT = Path(paddlemine.__file__).parent
BELOW_TOOLKITS = {"toolkit", "nn", "data", "runtime"}
MAY_IMPORT = {
    "common": set(),
    "nn": set(),
    "runtime": set(),
    "data": {"runtime"},
    "monitor": {"runtime"},
    "heating": {"runtime"},
    "toolkit": {"nn", "data", "runtime"},
    "seg": BELOW_TOOLKITS,
    "det": BELOW_TOOLKITS,
    "clas": BELOW_TOOLKITS,
    "workflow": {"toolkit", "data", "runtime"},  # it reaches a toolkit only through its adapter, by name
    "install": {"workflow", "monitor", "data", "runtime"},
    "cli": {"heating", "install", "monitor", "workflow", "data", "runtime"},
}
TOOLKITS = {"paddleseg", "ppdet", "paddleclas", "ppcls"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", sorted(path.parent.name for path in ROOT.glob("*/__init__.py")))
def test_imports_point_one_way(layer):
    for path in (ROOT / layer).rglob("*.py"):
        for top, *rest in imports(path):
            if top == "paddlemine" and rest and rest[0] in MAY_IMPORT:
                assert rest[0] in MAY_IMPORT[layer] | {layer, "common"}, f"{path} imports {rest[0]}"
            assert top not in TOOLKITS or layer in ("seg", "det", "clas"), f"{path} imports {top}"
            if top == "paddle" and layer in ("common", "data", "runtime", "monitor", "cli"):
                assert path.name == "paddle_inference.py", f"{path} imports Paddle"


def test_the_package_and_its_command_line_load_no_framework():
    code = "import sys, paddlemine.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "paddlemine.cli.models" in loaded
    assert not loaded & {"paddle", "openvino", "onnxruntime", "cv2", "numpy"}
