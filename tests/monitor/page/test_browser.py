"""The page in headless Chromium."""

import io
import re

import av
import numpy as np
import pytest
import yaml
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from paddlemine.monitor.settings import Contact
from tests.monitor.outputs.peers import Receiver, program, until
from tests.monitor.outputs.rig import BELT, FEED, FRAME

DESKTOP, PHONE = {"width": 1366, "height": 768}, {"width": 360, "height": 740}
COUNT_TONES = """{
  window.tones = [];
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (at) { tones.push(this.frequency.value); start.call(this, at); };
}"""
expect.set_options(timeout=200_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-gpu"])


@pytest.fixture
def visit(browser, serve):
    """Opens a page. Afterwards, no script has failed, and nothing was asked of another address."""
    faults, contexts = [], []

    def go(url, viewport=DESKTOP, **options):
        contexts.append(context := browser.new_context(viewport=viewport, **{"locale": "en-GB"} | options))
        context.set_default_timeout(200_000)
        context.add_init_script(COUNT_TONES)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        page.goto(url)
        return page

    yield go
    for context in contexts:
        context.close()
    assert not faults


def greenness(element):
    red, green, blue = np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("RGB"), int).T
    return ((green > red + 25) & (green > blue + 15)).mean()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(("viewport", "locale", "clear"), [(DESKTOP, "en-GB", "Clear"), (PHONE, "zh-CN", "正常")])
def test_unknown_and_a_lost_connection_look_nothing_like_clear(serve, visit, viewport, locale, clear):
    plant = serve(password="hunter22")
    plant.see(BELT, contact={"level": "alarm"})
    plant.see(FEED, load={"request": 60})
    page = visit(plant.url, viewport, locale=locale, http_credentials={"username": "a", "password": "hunter22"})
    belt, feed = page.locator(".tile").nth(0), page.locator(".tile").nth(1)
    expect(feed.locator(".badge")).to_have_text([clear] * 2)
    expect(feed).to_contain_text("60%")
    expect(belt.locator("canvas")).to_have_attribute("width", "640")
    assert greenness(feed) > 0.01 and fits(page)

    plant.stall()
    expect(feed).to_have_class(re.compile("alarm"))  # a lost camera is an alarm of its own
    expect(feed.locator(".badge.unknown")).to_have_count(1)
    expect(belt.locator("li").nth(1).locator(".badge.alarm")).to_be_visible()
    expect(feed.locator(".cover")).to_be_visible()
    assert greenness(page) == 0

    plant.see(BELT, contact={"level": "alarm"})
    plant.see(FEED, load={"request": 60})
    expect(page.locator(".tile .badge.clear")).to_have_count(4)
    plant.running.close()
    expect(page.locator("#offline")).to_be_visible()
    expect(page.locator(".tile .badge.unknown")).to_have_count(4)
    expect(belt.locator(".badge.alarm")).to_be_visible()
    assert greenness(page) == 0 and "60%" not in feed.inner_text() and fits(page)
    plant.start()
    expect(page.locator("#offline")).to_be_hidden()


def test_a_lone_cameras_alarm_can_be_acknowledged_without_scrolling_and_nothing_is_counted_clear(serve, visit):
    plant = serve({BELT: ["contact"]})
    plant.see(BELT, contact={"level": "alarm"})
    plant.begin(level="alarm")
    page = visit(plant.url, {"width": 1366, "height": 650})  # what a browser leaves of a laptop's screen
    button = page.get_by_role("button", name="Acknowledge").bounding_box()
    assert button["y"] + button["height"] <= page.locator("#ringing").bounding_box()["y"]
    expect(page.locator("#counts .badge")).to_have_text(["Alarm 1"])


def test_an_alarm_sounds_until_it_is_acknowledged(serve, visit):
    plant = serve({BELT: ["contact"]})
    plant.see(BELT, contact={"level": "warning"})
    event, page = plant.begin(level="warning"), visit(plant.url)
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator(".tile")).to_contain_text("Acknowledged")
    expect(page.locator("#sound")).to_have_text("Sound on")
    assert 880 not in page.evaluate("tones")
    plant.see(BELT, contact={"level": "alarm"})
    plant.escalate(event)
    until(lambda: page.evaluate("tones").count(880) >= 2)
    expect(page.locator("#ringing")).to_have_text(f"■ {BELT} · Contact")
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator(".tile")).to_have_class("tile alarm")
    page.evaluate("tones.length = 0")
    page.wait_for_timeout(1000)
    assert 880 not in page.evaluate("tones") and plant.store.event(event.id).acknowledged
    plant.running.close()
    until(lambda: 330 in page.evaluate("tones"))


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_events_are_filtered_played_and_marked_and_names_stay_text(serve, visit, viewport):
    names = ["<script>document.title='x'</script>", '"><img src=x onerror=alert(1)>' + "W" * 60, "a/+/#&b=1"]
    plant = serve(dict.fromkeys(names, ("contact",)))
    for _ in range(30):
        plant.end(plant.begin(names[0]))
    with av.open(plant.store.folder / "media/clip.mp4", "w") as clip:
        stream = clip.add_stream("libx264", 5, width=640, height=360)
        for frame in [av.VideoFrame.from_ndarray(FRAME, "bgr24")] * 10 + [None]:
            clip.mux(stream.encode(frame))
    plant.board.report("mqtt", names[1])
    page = visit(plant.url, viewport)
    expect(page.locator(".tile h2 span:first-child")).to_have_text(names)
    assert fits(page)
    page.get_by_role("link", name="Events").click()
    rows = page.locator("#list li")
    expect(rows).to_have_count(25)
    page.get_by_role("button", name="Older").click()
    expect(rows).to_have_count(5)
    page.locator("#filters [name=camera]").select_option(names[2])
    expect(page.locator("#empty")).to_be_visible()
    event = plant.begin(names[2], clip="media/clip.mp4")
    rows.locator(".show").click()
    until(lambda: page.evaluate("document.querySelector('video').currentTime > 0"))
    until(lambda: page.evaluate("document.querySelector('dialog img').naturalWidth === 640"))
    page.locator("dialog").get_by_role("button", name="Mark as false").click()
    expect(page.locator("dialog h2")).to_contain_text("False alarm")
    assert plant.store.event(event.id).false_alarm and fits(page)
    assert page.locator("body script, img[onerror]").count() == 0


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_a_drawn_zone_is_what_the_site_file_takes(serve, visit, viewport):
    plant = serve()
    plant.see(BELT, np.ascontiguousarray(FRAME.swapaxes(0, 1)))
    page = visit(f"{plant.url}/#zones", viewport)
    canvas, corners = page.locator("#canvas"), [(0.2, 0.3), (0.8, 0.3), (0.9, 0.995), (0.1, 0.9)]
    expect(canvas).to_have_attribute("width", "360")
    box = canvas.bounding_box()
    assert box["width"] / box["height"] == pytest.approx(360 / 640, abs=0.01)
    for x, y in [*corners, (0.5, 0.1)]:
        canvas.click(position={"x": x * box["width"], "y": y * box["height"]})
    expect(page.locator("#yaml")).to_have_value(re.compile("no lines crossing"))
    page.get_by_role("button", name="Undo").click()
    zone = Contact(type="contact", **yaml.safe_load(page.locator("#yaml").input_value())).zone
    assert np.allclose(zone, corners, atol=0.01) and zone[2][1] == 1
    page.locator("[name=use]").select_option("exempt")
    assert Contact(type="contact", **yaml.safe_load(page.locator("#yaml").input_value())).exempt == [zone]
    page.locator("#language").click()
    expect(page.locator("#undo")).to_have_text("撤销")
    assert fits(page)


def test_another_site_in_the_same_browser_gets_nothing(serve, visit, keep):
    plant, other = serve(), keep(Receiver()).start()
    event = plant.begin()
    plant.see(BELT)
    page = visit(other.url)
    attempts = """async ([url, id]) => {
      const worked = (attempt) => attempt.then(() => true, () => false);
      const image = Object.assign(new Image(), { src: `${url}/api/cameras/0/frame` });
      const body = JSON.stringify({ acknowledged: true });
      const marking = fetch(`${url}/api/events/${id}`, { method: "PATCH", body });
      const frame = Object.assign(document.createElement("iframe"), { src: url });
      const framed = new Promise((resolve) => (document.body.appendChild(frame).onload = resolve));
      return Promise.all([fetch(`${url}/api/state`), image.decode(), marking, framed].map(worked));
    }"""
    assert page.evaluate(attempts, [plant.url, event.id])[:3] == [False] * 3
    assert page.frames[1].locator("#grid").count() == 0 and not plant.store.event(event.id).acknowledged
