import subprocess
import sys

import pytest

from paddlemine.common.atomic import staged_folder
from paddlemine.common.errors import InputError


@pytest.fixture
def out(tmp_path):
    with staged_folder(tmp_path / "out", "marker") as folder:
        (folder / "marker").write_bytes(b"old")
    return tmp_path / "out"


def test_a_killed_write_keeps_the_old_folder_and_the_next_one_tidies_up(out):
    code = (
        "import os, sys, pathlib; from paddlemine.common.atomic import staged_folder\n"
        "with staged_folder(pathlib.Path(sys.argv[1]), 'marker', True): os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", code, out], check=False).returncode == 9
    assert (out / "marker").read_bytes() == b"old" and len(list(out.parent.iterdir())) == 2
    with staged_folder(out, "marker", True) as folder:
        (folder / "marker").write_bytes(b"new")
    assert (out / "marker").read_bytes() == b"new" and list(out.parent.iterdir()) == [out]


def test_force_never_deletes_an_input(out):
    with pytest.raises(InputError, match="would delete the input"), staged_folder(out, "marker", True, [out / "data"]):
        pass
