import threading

import pytest

from paddlemine.common.errors import InputError
from paddlemine.monitor import sources
from paddlemine.monitor.site import Camera, load_site, store_folder

SITE = """store: 事件 库/
cameras:
  - name: 一号皮带
    source: rtsp://user:${CAMERA_PASSWORD}@host/stream
    model: bundles\\belt
    rules:
      - {type: contact, subject: miner, zone: belt}
      - {type: contact, zone: [[0, 0], [1, 0], [0.5, 1]]}
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("CAMERA_PASSWORD", "s3cret@/#?")

    def load(text, encoding="utf-8"):
        (tmp_path / "site.yml").write_text(text, encoding=encoding)
        return load_site(tmp_path / "site.yml")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_the_short_form_is_whole(load, tmp_path, encoding):
    site = load(SITE, encoding)
    camera = site.cameras[0]
    assert (site.format, site.store, camera.model) == (1, tmp_path / "事件 库", [tmp_path / "bundles/belt"])
    assert (camera.name, [rule.name for rule in camera.rules]) == ("一号皮带", ["contact", "contact-2"])
    assert camera.source.get_secret_value() == "rtsp://user:s3cret%40%2F%23%3F@host/stream"
    assert "s3cret" not in repr(site) + site.model_dump_json()


@pytest.mark.parametrize("name", ["010", "no", "1:30", "2027-01-04", "=1+1", "👷\u200d♂️"])
def test_names_stay_text(load, name):
    assert load(SITE.replace("一号皮带", name)).cameras[0].name == name


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("store:", "format: 2\nstore:", "format 2.*\nUpgrade"),
        ("subject:", "subjekt:", "subjekt: unknown key"),
        ("type: contact, s", "type: contakt, s", "contakt"),
        ("[0.5, 1]", "[320, 180]", "divide pixels"),
        ("[0.5, 1]", "[0.5, 0]", "enclose nothing"),
        ("zone: belt", "hold: nan", "hold"),
        ("    model: bundles\\belt\n", "", "need a `model`"),
        ("    rules:", "    rules: []\n    rules:", "given twice.*line 7"),
        ("subject: miner", "name: camera", "camera is used twice"),
        ("contact, subject: miner, zone: belt", "load, speeds: {little: 0}", "speeds.little"),
        ("contact, subject: miner", "deviation, warning: 0.3", "above alarm"),
        ("${CAMERA_PASSWORD}", "${UNSET}", "UNSET is not set"),
        ("${CAMERA_PASSWORD}@host/stream", "s3cret@host: x: y", "line 4"),
        ("source: rtsp://user:${CAMERA_PASSWORD}@host/stream", "source: [rtsp://u:s3cret@host]", "source"),
        ("cameras:\n", "cameras:\n  - {name: 一号皮带, source: 0}\n", "used twice"),
        ("cameras:\n", "cameras:\n" + "  - {name: a, source: 0}\n" * 64, "at most 64"),
        ("[0.5, 1]", "[0.4, 1], [0.6, 1]", "crosses itself"),
        ("zone: belt", "hold: 500", "hold"),
        ("zone: belt", "min_area: 1", "min_area"),
        ("cameras:\n", "cameras:\n  - {name: a, source:rtsp://u:s3cret@host}\n", "no value.*line 3"),
        ("cameras:\n", "cameras:\n  - {name: a, source: rtsp://u:1,s3cret@host}\n", "no value.*line 3"),
        *[("store:", f"page:\n  password: {sign}s3cret12\nstore:", "line 2") for sign in "!*&#%@"],
        ("cameras:\n", "x: &x [*x]\ncameras:\n", "more than"),
    ],
)
def test_faults_are_named_without_the_password(load, old, new, message):
    assert old in SITE
    with pytest.raises(InputError, match=message) as error:
        load(SITE.replace(old, new))
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize(
    "source",
    [
        "rtsp://admin:s3cret@host:554/1",
        "rtsp://admin:s3@cr/e?t#s3cret@host/1",
        "rtsp://host/user=admin&password=s3cret&channel=1.sdp",
        "rtsp://host/user=admin&password=a@s3cret",
        "http://host/video?pwd=s3cret",
        "rtsp:/admin:s3cret@host/1",
        "admin:s3cret@host/1",
        "rtsp：//admin：s3cret＠host/1",
        "host/user=admin&Pwd=s3cret",
        "host/password=a@s3cret",
        "~nobody-here/admin:s3cret@host",
    ],
)
def test_a_source_is_shown_without_its_password(source):
    assert "s3" not in Camera(name="a", source=source).shown_source


@pytest.mark.parametrize(
    ("address", "opened"),
    [
        ("u:s3@12#3@host/1", False),
        ("u:s3/x@host/1", False),
        ("u:s3?x@host/1", False),
        ("u:s3@x@host:554/1", True),
        ("[::1]:554/user=admin&password=a@s3", True),
    ],
)
def test_a_piece_of_a_password_is_not_dialled_as_the_host(monkeypatch, address, opened):
    dialled = []
    monkeypatch.setattr(sources, "_stream", lambda source: dialled.append(source) or 1 / 0)
    with pytest.raises(sources.SourceError, match="ZeroDivisionError" if opened else "the password holds"):
        next(sources.live_frames(Camera(name="a", source=f"rtsp://{address}"), threading.Event()))
    assert bool(dialled) == opened


def test_the_store_is_found_without_the_passwords(tmp_path):
    (tmp_path / "site.yml").write_text(SITE.replace("CAMERA_PASSWORD", "UNSET"), encoding="utf-8")
    assert store_folder(tmp_path / "site.yml") == tmp_path / "事件 库"
