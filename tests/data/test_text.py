"""Short files are the hard ones to tell the encoding of."""

import pytest

from paddlemine.common.errors import InputError
from paddlemine.common.text import read_text
from tests.data.sets import put


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("text", ["", "0\n", "人", "煤\r\n矸石", "names:\n  0: Moë Rämé-Guçsôbâ\n  1: 矿工\n"])
def test_short_texts_read_alike(tmp_path, text, encoding):
    assert read_text(put(tmp_path / "a.txt", text.encode(encoding)), 1000) == text


def test_utf_16_without_its_mark_is_refused_rather_than_read_with_zeros(tmp_path):
    with pytest.raises(InputError, match="not text"):
        read_text(put(tmp_path / "a.txt", "belt\nminer".encode("utf-16-le")), 1000)
