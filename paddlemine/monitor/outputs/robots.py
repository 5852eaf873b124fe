"""Messages for the group robots of DingTalk and WeCom. Plain text, so that no name is read as markup."""

import base64
import hashlib
import hmac
import json
import time
from contextlib import suppress
from datetime import datetime
from importlib.resources import files
from typing import Any

from paddlemine.monitor.events import Change
from paddlemine.monitor.outputs.allowance import Allowance
from paddlemine.monitor.outputs.network import Refused
from paddlemine.monitor.outputs.outbox import snapshot
from paddlemine.monitor.outputs.receiver import Receiver, require_success
from paddlemine.monitor.outputs.settings import Webhook
from paddlemine.monitor.store import Store

KEYWORD = "paddlemine"  # heads each message, for a DingTalk robot that is secured by a keyword
MAX_TEXT_BYTES, MAX_IMAGE_BYTES = 2048, 2_000_000  # WeCom's limits
# Both take 20 messages a minute, and past that DingTalk is deaf for ten minutes. This makes 19 at most.
BURST, A_MINUTE = 7, 12
WORDS = json.loads((files("paddlemine.monitor.page") / "static/words.json").read_bytes())


def line(change: Change, language: str) -> str:
    def say(key: str) -> str:
        return WORDS[language].get(key, key)

    event = change.event
    head = say(event.state) if change.kind != "end" else say("interrupted" if event.interrupted else "over")
    notes = [say(event.detail)] if event.detail else []
    notes += [say("blind")] if event.blind and event.type != "camera" else []
    rule = say(event.rule) if event.rule == event.type else event.rule
    # The log never runs backwards, so it stays ahead of a clock that was once set too far.
    when = datetime.fromtimestamp(min(change.seq / 1e6, time.time())).strftime("%m-%d %H:%M:%S")
    text = f"[{head}] {event.camera} · {rule}{''.join(f' · {note}' for note in notes)}\n{when} #{event.id}"
    return text.replace("@", "＠").encode()[: MAX_TEXT_BYTES - 100].decode(errors="ignore")  # <@name> calls a person


class Robot:
    def __init__(self, settings: Webhook) -> None:
        self._settings, self._allowance = settings, Allowance(A_MINUTE / 60, BURST)

    def greet(self, receiver: Receiver) -> None:
        """A robot checks its key and signature only in a real message."""
        self._text(receiver, [WORDS[self._settings.language]["greeting"]])

    def send(self, receiver: Receiver, changes: list[Change], store: Store) -> int:
        """As many changes as fit go in one message, so that the limit on messages delays an alarm by seconds only."""
        if wait := self._allowance.wait():
            time.sleep(min(wait, 0.25))
            return 0
        lines = [line(change, self._settings.language) for change in changes]
        while len("\n".join([KEYWORD, *lines]).encode()) > MAX_TEXT_BYTES:
            lines.pop()
        self._text(receiver, lines)
        raised = [change.event for change in changes[: len(lines)] if change.kind != "end"]
        # DingTalk shows only pictures that it can fetch. In WeCom, a picture never uses up the next alarm's message.
        if raised and self._settings.format == "wecom" and self._settings.snapshot and not self._allowance.wait(4):
            image = snapshot(store, raised[-1])
            if 0 < len(image) <= MAX_IMAGE_BYTES:
                digest = hashlib.md5(image, usedforsecurity=False).hexdigest()
                picture = {"base64": base64.b64encode(image).decode(), "md5": digest}
                with suppress(Refused):  # the text has arrived, and a picture that is refused must not hold the next
                    self._post(receiver, {"msgtype": "image", "image": picture})
        return len(lines)

    def _text(self, receiver: Receiver, lines: list[str]) -> None:
        self._post(receiver, {"msgtype": "text", "text": {"content": "\n".join([KEYWORD, *lines])}})

    def _post(self, receiver: Receiver, content: dict[str, Any]) -> None:
        query = {}
        if self._settings.secret:
            secret, now = self._settings.secret.get_secret_value(), str(int(time.time() * 1000))
            digest = hmac.digest(secret.encode(), f"{now}\n{secret}".encode(), "sha256")
            query = {"timestamp": now, "sign": base64.b64encode(digest).decode()}
        status, body = receiver.ask(content, query)
        self._allowance.spend()
        require_success(status)
        try:
            answer = json.loads(body)
            code = int(answer["errcode"])
        except (ValueError, KeyError, TypeError):
            raise Refused("it does not answer as a robot does. Check `url` and `format`.") from None
        if code:
            # WeCom ends each message with a new hint number.
            words = " ".join(str(answer.get("errmsg", "")).split(", hint")[0].split())[:200]
            raise Refused(f"the robot refuses the message ({code}: {words}). Check `url`, `secret` and this clock.")
