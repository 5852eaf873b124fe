"""Pretrained weights from a URL, downloaded once."""

import hashlib
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import requests

from paddlemine.common.atomic import staged_file
from paddlemine.common.console import progress
from paddlemine.common.errors import InputError
from paddlemine.common.video import is_url, without_secrets

HUGGING_FACE = "https://huggingface.co"


def cache_folder() -> Path:
    return Path(os.environ.get("PADDLEMINE_CACHE") or Path.home() / ".cache" / "paddlemine")


def fetch(source: str) -> Path:
    """The local file for a path or a URL."""
    if not is_url(source):
        return Path(source)
    name = re.sub(r"[^\w.-]", "_", urlsplit(source).path.rpartition("/")[2], flags=re.ASCII)
    path = cache_folder() / f"{hashlib.sha256(source.encode()).hexdigest()[:12]}-{name}"
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        # Users in China reach Hugging Face through a mirror, named by its usual variable.
        url = source.replace(HUGGING_FACE, os.environ.get("HF_ENDPOINT", HUGGING_FACE).rstrip("/"), 1)
        try:
            _download(url, path)
        except requests.RequestException as error:
            reason = f"status {error.response.status_code}" if error.response is not None else type(error).__name__
            raise InputError(
                without_secrets(url),
                f"the pretrained weights could not be downloaded ({reason}).",
                "Download that address on another machine and pass the file as --pretrained FILE, "
                "or pass --pretrained none to start from random weights, which needs far more frames.",
            ) from None
    return path


def _download(url: str, path: Path) -> None:
    with requests.get(url, stream=True, timeout=(10, 120)) as response:
        response.raise_for_status()
        if "html" in response.headers.get("content-type", ""):
            raise requests.exceptions.ContentDecodingError  # a proxy's sign-in page must not enter the cache
        total = int(response.headers.get("content-length", 0)) >> 20
        with (
            staged_file(path) as partial,
            partial.open("wb") as file,
            progress("Downloading, MB", total or None) as update,
        ):
            for chunk in response.iter_content(1 << 20):
                file.write(chunk)
                update(file.tell() >> 20)
