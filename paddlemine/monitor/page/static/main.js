import { $, address, badge, fill, language, make, ruleName, say } from "./common.js";
import { showEvents } from "./events.js";
import { ORDER, keepPicturesFresh, showCameras } from "./grid.js";
import { sound } from "./sound.js";
import { showZones } from "./zones.js";

const SILENCE_MS = 2500;
const TABS = new Map([["live", () => {}], ["events", showEvents], ["zones", showZones]]);
let state = { cameras: [], problems: {}, open: [] };
let heard = -Infinity;

const tab = () => (TABS.has(location.hash.slice(1)) ? location.hash.slice(1) : "live");
const problem = (part, text) => make("li", {}, make("b", {}, `${say("problem")} · ${say(part)}: `), text);
const isOpen = (rule) => rule.level === "alarm" || rule.level === "warning";

// As `watch` does for a camera that it cannot see: clear turns unknown, and a warning or an alarm stays.
function disconnected(camera) {
  const unseen = { value: null, request: null, fallback: false, held: false, blind: false };
  const rules = camera.rules.map((rule) => ({ ...rule, ...unseen, ...(!isOpen(rule) && { level: "unknown", detail: "" }) }));
  return { ...camera, rules, fault: "offline", reason: "", analysed: 0 };
}

// An alarm rings by its state, so that it does with a full disk too. Only its own acknowledgement stops it.
function withEvents(camera) {
  const rules = camera.rules.map((rule) => {
    const event = isOpen(rule) && state.open.find((each) => each.camera === camera.name && each.rule === rule.name);
    return { ...rule, event, ringing: rule.level === "alarm" && !(event?.acknowledged && event.level === "alarm") };
  });
  return { ...camera, rules };
}

function show() {
  const connected = performance.now() - heard < SILENCE_MS;
  const cameras = state.cameras.map((camera) => (connected ? withEvents(camera) : disconnected(camera)));
  const rules = cameras.flatMap((camera) => camera.rules);
  document.body.classList.toggle("disconnected", !connected);
  $("#offline").hidden = connected;
  showCameras(cameras);
  // A camera that sees is not counted, or one alarm on one camera would read as "Alarm 1, Clear 1".
  const counted = cameras.flatMap(({ rules }) => rules.filter((rule) => rules.length === 1 || rule.type !== "camera" || rule.level !== "clear"));
  const counts = ORDER.map((level) => [level, counted.filter((rule) => rule.level === level).length]).filter(([, count]) => count);
  fill($("#counts"), counts, () => counts.map(([level, count]) => badge(level, ` ${count}`)));
  document.title = `${say(connected ? counts[0][0] : "offline")} · paddlemine`;
  fill($("#problems"), state.problems, () => Object.entries(state.problems).map((each) => problem(...each)));
  // Named on every tab, since the tile may be out of sight.
  const ringing = rules.filter((rule) => rule.ringing).map((rule) => `■ ${rule.camera} · ${ruleName(rule.name, rule.type)}`);
  fill($("#ringing"), ringing, () => [ringing.join("\u2003")]);
  $("#ringing").hidden = !ringing.length;
  sound(!connected ? "offline" : ringing.length ? "alarm" : null);
  for (const section of document.querySelectorAll("[data-tab]")) section.hidden = section.dataset.tab !== tab();
  for (const link of document.querySelectorAll("nav a")) link.toggleAttribute("aria-current", link.hash === `#${tab()}`);
  if (connected) TABS.get(tab())(state);
}

document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
for (const element of document.querySelectorAll("[data-say]")) element.textContent = say(element.dataset.say);
$("#language").onclick = () => {
  localStorage.language = language === "zh" ? "en" : "zh";
  location.reload();
};

const poll = new Worker(address("static/poll.js"));
poll.onmessage = ({ data }) => {
  heard = data ? performance.now() : -Infinity;
  state = data ?? state;
  show();
};
poll.postMessage(address("api/state"));
setInterval(show, 500); // in case the worker itself falls silent
addEventListener("hashchange", show);
keepPicturesFresh();
