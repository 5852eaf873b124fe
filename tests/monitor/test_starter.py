import json
from pathlib import Path

import pytest

import paddlemine
from paddlemine.common.images import write_image
from paddlemine.monitor.site import load_site
from paddlemine.runtime.bundle import write_manifest
from tests.monitor.fakes import FAR, TOUCHING, ByColour, at, film, roadway, spec

SPECS = {
    "皮带 [1]": spec(classes=["background", "矿工", "皮带", "no"]),
    "belt": spec(),
    "face": spec(classes=["background", "coal", "rock"], interface=["rock", "coal"]),
    "road": spec("det", ["person", "truck"]),
    "flow": spec("cls", ["少", "多"]),
}
CONTACT = ("belt", "--subject", "miner", "--zone", "belt")
STREAM = "rtsp://camera.invalid/1"  # never opened


@pytest.fixture(autouse=True)
def bundles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, each in SPECS.items():
        Path(name).mkdir()
        write_manifest(Path(name), each, metric="miou", validation_frames=1, precisions={}, versions={})


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        (["皮带 [1]", "--subject", "矿工，no", "--zone", "皮带"], {"type": "contact", "subject": ["矿工", "no"]}),
        (["belt", "--rule", "deviation", "--zone", "belt"], {"type": "deviation", "zone": "belt"}),
        (["face", "--rule", "coverage", "--subject", "coal"], {"type": "coverage", "subject": ["coal"]}),
        (["face"], {"type": "interface"}),
        (["road"], {"type": "obstacle", "zone": [(0, 0), (1, 0), (1, 1), (0, 1)]}),
        (["belt", "road", "--rule", "obstacle", "--zone", "belt"], {"type": "obstacle", "zone": "belt"}),
        (["flow", "--speeds", "少=60,多=100"], {"type": "load", "speeds": {"少": 60, "多": 100}}),
    ],
)
def test_the_rule_fits_the_bundle(command, arguments, wanted):
    assert command("site", *arguments, "--source", STREAM, "--name", "010").status == 0
    site = load_site(Path("site.yml"))
    (camera,) = site.cameras
    assert camera.rules[0].model_dump().items() >= wanted.items()
    assert (camera.name, camera.moving, camera.ignore, camera.loop) == ("010", False, (), False)
    assert site.page.host == "127.0.0.1"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["belt"], "--subject, the class of people"),  # although a class is called `miner`
        (["皮带 [1]", "--subject", "矿工"], "The classes are: 矿工, 皮带, no."),
        (["皮带 [1]", "--subject", "miner", "--zone", "皮带"], "the class miner"),
        (["belt", "--subject", "belt", "--zone", "belt"], "both its subject and its zone"),
        (["belt", "--rule", "touch"], "no such rule"),
        (["face", "--subject", "coal"], "subject: unknown key"),
        (["flow"], "--speeds"),
        (["flow", "--speeds", "少=60"], "each of 少, 多"),
        (["flow", "--speeds", "少=0,多=100"], "greater than or equal to 1"),
        (["flow", "--speeds", "60,100"], "CLASS=PERCENT"),
        ([*CONTACT, "--source", "rtsp://admin:a@12#3@camera.invalid/1"], "the password holds"),
        (["absent"], "not a bundle"),
        ([*CONTACT, "--source", "absent.mp4"], "cannot be opened"),
        ([*CONTACT, "--source", "flow"], "no pictures"),
    ],
)
def test_nothing_is_guessed_and_a_refusal_writes_nothing(command, arguments, message):
    done = command("site", "--source", STREAM, *arguments)
    assert done.status == 2 and message in done.err and not list(Path().glob("*site*"))


def test_a_video_loops_and_its_site_can_be_moved(command):
    Path("site").mkdir()
    film(Path("site/夜 班.mp4"), (1, at(FAR)))
    assert command("site", *CONTACT, "--source", "site/夜 班.mp4", "--out", "site/a.yml").status == 0
    (camera,) = load_site(Path("site").rename("moved") / "a.yml").cameras
    assert camera.loop and Path(camera.shown_source).is_file() and camera.model[0].is_dir()


def test_it_ends_with_the_next_command(command):
    assert command("site", *CONTACT, "--source", "0", "--out", "a b.yml").out.endswith('paddlemine watch "a b.yml"\n')


def test_only_force_replaces_a_site_file(command):
    Path("site.yml").write_bytes(b"mine")
    assert command("site", *CONTACT, "--source", "0").status == 2 and Path("site.yml").read_bytes() == b"mine"
    assert command("site", *CONTACT, "--source", "0", "--force", "--moving").status == 0
    (camera,) = load_site(Path("site.yml")).cameras
    assert camera.moving and not camera.is_file


@pytest.mark.parametrize(("password", "warned"), [("s3cret", True), ("${CAMERA_PASSWORD}", False)])
def test_a_password_is_never_printed(command, password, warned):
    done = command("site", *CONTACT, "--source", f"rtsp://admin:{password}@camera.invalid/1")
    assert done.status == 0 and "s3cret" not in done.out + done.err and ("password" in done.err) == warned
    assert password in Path("site.yml").read_text(encoding="utf-8")


def test_a_slide_show_of_many_places_raises_its_alarms_and_no_camera_fault(command, monkeypatch):
    monkeypatch.setattr(paddlemine, "load", lambda *_: ByColour())
    Path("图").mkdir()
    for place, miner in enumerate([FAR, TOUCHING, FAR, TOUCHING]):
        write_image(Path(f"图/{place}.png"), roadway(miner, place=place).repeat(1 + place % 2, 0))
    assert command("site", *CONTACT, "--source", "图").status == 0
    site = Path("site.yml")
    site.write_bytes(site.read_bytes().replace(b"loop: true", b"loop: false").partition(b"page:")[0])
    assert command("watch", site).status == 0
    events = json.loads(command("events", site, "--json").out)
    assert [(event["type"], event["level"], int(event["start"])) for event in events] == [
        ("contact", "alarm", 5),
        ("contact", "alarm", 15),
    ]
