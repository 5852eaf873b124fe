import os
import subprocess
import sys

import pytest

from paddlemine.common.machine import cores

MKL_THREADS = """
import ctypes, pathlib
import paddlemine.nn, paddle
x = paddle.randn([2, 8, 32, 32])
y = paddle.nn.functional.conv2d(x, x[:, :, :3, :3]).numpy()
exact = paddle.nn.functional.conv2d(x.astype("float64"), x[:, :, :3, :3].astype("float64")).numpy()
assert abs(y - exact).max() < 1e-4
print(ctypes.CDLL(pathlib.Path(paddle.__file__).parent / "libs/libmklml_intel.so").MKL_Get_Max_Threads())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="names the Linux library")
def test_paddle_computes_rightly_on_every_core():
    environment = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    assert int(subprocess.check_output([sys.executable, "-c", MKL_THREADS], env=environment)) == cores()
