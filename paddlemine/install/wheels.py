"""Gathers the base install's wheels for another machine, which then installs them with no index."""

import json
import re
import shutil
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from paddlemine.common.atomic import staged_folder
from paddlemine.common.console import say
from paddlemine.common.errors import InputError, PaddlemineError
from paddlemine.install import setup

MARKER = "INSTALL.txt"
# The system, the processor, and on Linux the oldest glibc 2.x that all the libraries have wheels for.
PLATFORMS = {
    "linux": ("Linux", "x86_64", 28),
    "linux-arm": ("Linux", "aarch64", 35),
    "windows": ("Windows", "AMD64", 0),
}


def tags(platform: str) -> list[str]:
    system, machine, glibc = PLATFORMS[platform]
    if system == "Windows":
        return [f"win_{machine.lower()}"]
    return [*(f"manylinux_2_{minor}_{machine}" for minor in range(glibc, 4, -1)), f"manylinux2014_{machine}"]


def environment(platform: str, python: str) -> dict[str, str]:
    """What a requirement's marker sees on the other machine."""
    system, machine, _ = PLATFORMS[platform]
    return {
        "os_name": "nt" if system == "Windows" else "posix",
        "sys_platform": "win32" if system == "Windows" else "linux",
        "platform_system": system,
        "platform_machine": machine,
        "python_version": python,
        "python_full_version": f"{python}.0",
    }


def needs(folder: Path, there: dict[str, str]) -> tuple[set[Path], set[str]]:
    """The wheels of `folder` that paddlemine needs `there`, and the requirements that none of them meets."""
    wheels = {}
    for path in folder.glob("*.whl"):
        with zipfile.ZipFile(path) as archive:
            (info,) = (entry for entry in zipfile.Path(archive).iterdir() if entry.name.endswith(".dist-info"))
            fields = metadata.PathDistribution(info).metadata  # type: ignore[arg-type]
        wheels[canonicalize_name(fields["Name"])] = path, fields["Version"], fields.get_all("Requires-Dist", [])
    used, unmet, seen, waiting = set(), set(), set(), [Requirement("paddlemine")]
    while waiting:
        wanted = waiting.pop()
        wanted.marker = None
        if str(wanted) in seen:
            continue
        seen.add(str(wanted))
        found = wheels.get(canonicalize_name(wanted.name))
        if not found or not wanted.specifier.contains(found[1], prereleases=True):
            unmet.add(str(wanted))
            continue
        used.add(found[0])
        for each in map(Requirement, found[2]):
            if not each.marker or any(each.marker.evaluate(there | {"extra": x}) for x in ("", *wanted.extras)):
                waiting.append(each)
    return used, unmet


def installed_from() -> Path:
    """The clone or wheel that pip recorded. No index is asked for paddlemine: there the name could be anyone's."""
    records = (each.read_text("direct_url.json") for each in metadata.distributions(name="paddlemine"))
    url = urlsplit(json.loads(next(filter(None, records), "{}")).get("url", ""))
    if url.scheme != "file":
        raise InputError("paddlemine", "it was not installed from a folder or a file.", "Pass --source CLONE or WHEEL.")
    return Path(url2pathname(url.path))


def pip(*arguments: object) -> None:
    remedy = "If a version has no wheel there, try --latest or another --python."
    setup.pip(["--quiet", *arguments], "it could not gather the wheels", remedy)


def gather(
    out: Path, platform: str, python: str, source: Path | None = None, latest: bool = False, force: bool = False
) -> str:
    """Fill `out`, and return the instructions that it also holds. `latest` ignores a clone's pins."""
    if platform not in PLATFORMS:
        raise InputError(f"--platform {platform}", "there is no such platform.", f"Choose {', '.join(PLATFORMS)}.")
    if not re.fullmatch(r"3\.(1[1-9]|[2-9]\d)", python):
        raise InputError(f"--python {python}", "it is not 3.11 or a later version.", "Give two numbers, such as 3.12.")
    source = (source or installed_from()).resolve()
    if not ((source / "paddlemine").is_dir() or (source.is_file() and source.match("paddlemine-*.whl"))):
        raise InputError(source, "it is no clone or wheel of paddlemine.", "Pass --source CLONE or WHEEL.")
    options: list[object] = ["--only-binary=:all:", f"--python-version={python}"]
    options += [f"--platform={tag}" for tag in tags(platform)]
    if not latest and (source / "constraints.txt").is_file():
        options += ["--constraint", source / "constraints.txt"]

    with staged_folder(out, MARKER, force, [source]) as folder, tempfile.TemporaryDirectory() as built:
        say(f"Gathering the wheels for {platform} and Python {python}...")
        pip("wheel", "--no-deps", "--wheel-dir", built, source)
        asked = {str(path) for path in Path(built).glob("*.whl")}
        # pip reads markers for this machine even under --platform, so it leaves out what only the other one needs.
        while True:
            pip("download", *options, "--dest", folder, *sorted(asked))
            used, unmet = needs(folder, environment(platform, python))
            if not unmet:
                break
            if unmet <= asked:
                cause = f"no set of wheels meets {', '.join(sorted(unmet))}."
                raise PaddlemineError(platform, cause, "Run this command with the system and Python of that machine.")
            asked |= unmet
            for path in folder.glob("*.whl"):
                path.unlink()  # the next round may choose other versions; pip's cache keeps the downloads
        for path in set(folder.glob("*.whl")) - used:
            path.unlink()
        if (source / "deploy").is_dir():
            shutil.copytree(source / "deploy", folder / "deploy", ignore=shutil.ignore_patterns("__pycache__"))
        text = instructions(platform, python)
        (folder / MARKER).write_text(text, encoding="utf-8")
    return text


def instructions(platform: str, python: str) -> str:
    if platform == "windows":
        make, run = rf"py -{python} -m venv C:\paddlemine\venv", r"C:\paddlemine\venv\Scripts\python"
    else:
        make, run = f"python{python} -m venv /opt/paddlemine", "/opt/paddlemine/bin/python"
    return (
        f"paddlemine for {platform} and Python {python}. On that machine, in this folder:\n\n"
        f"    {make}\n    {run} -m pip install --no-index --find-links . paddlemine\n"
    )
