import itertools

import pytest

from paddlemine.data.importer import import_dataset


@pytest.fixture
def src(tmp_path):
    return tmp_path / "皮带 (1) [a]"


@pytest.fixture
def load(src, tmp_path):
    """Imports `src` into a new folder."""
    numbers = itertools.count()
    return lambda task, **options: import_dataset(src, tmp_path / f"数据 {next(numbers)}", task, **options)


@pytest.fixture
def said(capsys):
    """What was printed since the last call."""
    return lambda: "".join(capsys.readouterr())
