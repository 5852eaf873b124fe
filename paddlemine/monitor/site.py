"""The site file: cameras, their models and rules, and where events go."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, ValidationInfo, model_validator

from paddlemine.common.text import validate
from paddlemine.common.video import is_url
from paddlemine.monitor.outputs.settings import Outputs
from paddlemine.monitor.page.settings import OptionalPage
from paddlemine.monitor.settings import AnyRule, Name, Settings, SitePath, beside_the_file, listed
from paddlemine.monitor.sitefile import read_document, with_variables

FORMAT = 1
MAX_CAMERAS, MAX_RULES = 64, 16
CAMERA_RULE = "camera"  # the name and the type of the rule that is always on
REMEDY = "Correct the site file. docs/reference/site.md lists its keys."


class Camera(Settings):
    name: Name
    source: SecretStr = Field(min_length=1)  # an address, a file, or a USB index
    model: Annotated[list[SitePath], BeforeValidator(listed)] = Field(default_factory=list, max_length=8)
    rules: list[AnyRule] = Field(default_factory=list, max_length=MAX_RULES)
    belt: Name | None = None  # a camera that names none is taken to watch every belt
    moving: bool = False
    ignore: tuple[Literal["frozen", "covered", "dark", "glaring", "blurred", "moved"], ...] = ()
    loop: bool = False  # play a file for ever at its own speed, as a camera would
    fps: float = Field(5, ge=1, le=60)  # analysed frames a second

    @model_validator(mode="after")
    def _complete(self, info: ValidationInfo) -> Self:
        if self.is_file:
            self.source = SecretStr(str(beside_the_file(Path(self.source.get_secret_value()), info)))
        counts: Counter[str] = Counter()
        for rule in self.rules:
            counts[rule.type] += 1
            rule.name = rule.name or (rule.type if counts[rule.type] == 1 else f"{rule.type}-{counts[rule.type]}")
        _unique("rule", [CAMERA_RULE, *(rule.name for rule in self.rules)])
        if bool(self.rules) != bool(self.model):
            raise ValueError("its rules need a `model`" if self.rules else "it has a model but no `rules` to raise")
        return self

    @property
    def is_file(self) -> bool:
        source = self.source.get_secret_value()
        return not (is_url(source) or source.isdecimal())

    @property
    def live(self) -> bool:
        return self.loop or not self.is_file

    @property
    def shown_source(self) -> str:
        """Fit for a message. Cameras take passwords before the host, in the path and in the query."""
        source = self.source.get_secret_value()
        if is_url(source):
            scheme, rest = source.split("://", 1)
            host = re.match(r"(?:[^?=]*@)?([\w.\-]+|\[[\da-fA-F:]+\])(:\d+)?(?:[/?][^@]*)?$", rest)
            return f"{scheme}://{host[1] + (host[2] or '') if host else '...'}"
        # A mistyped address is taken for a file.
        return f"the source of {self.name}" if re.search("[@＠?？=＝]", source) else source


class Retention(Settings):
    media_days: float = Field(30, gt=0)
    event_days: float = Field(365, gt=0)
    gigabytes: float = Field(20, gt=0)  # of the whole store


class Site(Settings):
    format: int = Field(FORMAT, ge=1)
    store: SitePath = Field(Path("events"), validate_default=True)
    retention: Retention = Field(default_factory=Retention.model_construct)
    cameras: list[Camera] = Field(min_length=1, max_length=MAX_CAMERAS)
    page: OptionalPage = None
    outputs: Outputs = Field(default_factory=list)
    backend: str = "auto"
    precision: str = "auto"
    device: str = "auto"

    @model_validator(mode="after")
    def _named_apart(self) -> Self:
        _unique("camera", [camera.name for camera in self.cameras])
        return self


def _unique(what: str, names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"the {what} name {repeated[0]} is used twice")


def load_site(path: Path) -> Site:
    content = with_variables(read_document(path, FORMAT), path)
    return validate(Site, content, path, REMEDY, {"folder": path.parent})


def store_folder(path: Path) -> Path:
    """The site's store, for commands that need no camera, and so none of its passwords."""

    class Stored(Settings):
        store: SitePath

    content = {"store": with_variables(read_document(path, FORMAT).get("store", "events"), path)}
    return validate(Stored, content, path, REMEDY, {"folder": path.parent}).store
