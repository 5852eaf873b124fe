import os
import zipfile

import pytest

from paddlemine.common.errors import InputError
from paddlemine.install import doctor, setup

GOOD = {"paddlepaddle": "3.2.2", "paddleseg": "2.8.0", "paddle2onnx": "2.1.0", "numpy": "2.3.5", "setuptools": "80.9"}


@pytest.fixture
def machine(monkeypatch):
    def describe(installed=(), cuda=None, capability="8.6"):
        def nvidia_smi(*arguments):
            banner = f"| NVIDIA-SMI 560.94    Driver Version: 560.94    CUDA Version: {cuda}     |"
            return (f"{capability}\n" if arguments else banner) if cuda else ""

        monkeypatch.setattr(setup, "nvidia_smi", nvidia_smi)
        monkeypatch.setattr(setup, "version_of", lambda name: "1" if name in installed else None)
        monkeypatch.setattr(setup, "find_spec", lambda name: name in (*installed, "pip"))

    return describe


@pytest.mark.parametrize(
    ("cuda", "capability", "build"),
    [
        ("11.8", "7.5", "cu118"),
        ("12.4", "8.6", "cu118"),
        ("12.6", "8.9", "cu126"),
        ("13.0", "8.9", "cu129"),
        ("12.8", "12.0", "cu129"),
    ],
)
def test_the_build_fits_the_driver(machine, cuda, capability, build):
    machine(cuda=cuda, capability=capability)
    assert setup.plan("auto", None)[0] == [
        f"paddlepaddle-gpu=={setup.PADDLE}",
        "--index-url",
        f"{setup.GPU_INDEX}/{build}/",
    ]


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ({}, "no NVIDIA driver"),
        ({"cuda": "11.4"}, "Update"),
        ({"cuda": "12.6", "installed": ["paddlepaddle"]}, "pip uninstall"),
    ],
)
def test_a_gpu_setup_that_cannot_work_is_refused(machine, description, cause):
    machine(**description)
    with pytest.raises(InputError, match=cause):
        setup.plan("gpu", None)


def test_what_is_installed_is_left_alone(machine, tmp_path):
    machine(["paddlepaddle-gpu", "ppdet"])
    offline = ["--no-index", "--find-links", str(tmp_path)]
    assert setup.plan("cpu", tmp_path) == [["--no-deps", "paddleseg==2.8.0", "paddleclas==2.6.0", *offline]]


def test_gpu_paddle_comes_from_the_index_of_its_build(machine, served, tmp_path, monkeypatch):
    for build in ("cu118", "cu126"):
        folder, name = served.folder / build / "paddlepaddle-gpu", f"paddlepaddle_gpu-{setup.PADDLE}"
        folder.mkdir(parents=True)
        with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("build.txt", build)
            wheel.writestr(
                f"{name}.dist-info/METADATA",
                f"Metadata-Version: 2.1\nName: paddlepaddle-gpu\nVersion: {setup.PADDLE}\n",
            )
            wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{name}.dist-info/RECORD", "")
    machine(["paddle2onnx", "paddleseg", "ppdet", "paddleclas"], cuda="12.7")
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    settings = {"PIP_TARGET": tmp_path / "site", "PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": 1}
    for name, value in {**settings, "PADDLEMINE_PADDLE_INDEX": served.url}.items():
        monkeypatch.setenv(name, str(value))
    setup.setup("gpu")
    assert (tmp_path / "site/build.txt").read_bytes() == b"cu126"


@pytest.mark.parametrize(
    ("changes", "has_card", "system", "expected"),
    [
        ({"paddlepaddle": "3.3.1"}, False, "linux", "3.3.1"),
        ({"paddlepaddle": "2.6.2"}, False, "linux", "Paddle 2"),
        ({}, False, "win32", "paddle2onnx"),
        ({}, True, "linux", "CPU build"),
        ({"paddlepaddle-gpu": "3.2.2"}, True, "linux", "overwrite each other"),
        ({"opencv-python": "4.6", "opencv-python-headless": "4.12"}, False, "linux", "overwrite each other"),
        ({"numpy": "2.4.0"}, False, "linux", "numpy<2.4"),
        ({"protobuf": "7.0"}, False, "linux", "protobuf<7"),
        ({"setuptools": "81.0"}, False, "linux", "setuptools<81"),
        ({"paddleclas": "2.0.0rc2"}, False, "linux", "paddleclas"),
    ],
)
def test_doctor_names_each_bad_combination(changes, has_card, system, expected):
    (problem,) = doctor.problems(GOOD | changes, has_card, system)
    assert expected in problem


def test_doctor_finds_nothing_in_a_good_or_a_base_install():
    assert doctor.problems(GOOD, False, "linux") == doctor.problems({"numpy": "2.5"}, True) == []


def test_doctor_runs_the_road(command, monkeypatch):
    monkeypatch.setattr(doctor, "nvidia_smi", lambda *_: "")
    done = command("doctor")
    assert done.status == 0 and "Self-test passed" in done.out
