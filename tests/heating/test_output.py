import csv
import io

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from paddlemine.heating.grid import TEXT
from paddlemine.heating.output import harmless, write_csv


@settings(derandomize=True, max_examples=60, deadline=None)
@given(texts=st.lists(st.text('a1煤 ,;"=-\t\r\n', max_size=5), min_size=1, max_size=20))
def test_any_text_is_written_as_the_csv_module_writes_it(tmp_path_factory, texts):
    path, expected = tmp_path_factory.getbasetemp() / "texts.csv", io.StringIO()
    write_csv(path, {"row": np.arange(len(texts)), texts[0]: np.array(texts, TEXT)})
    csv.writer(expected).writerows([("row", harmless(texts[0])), *enumerate(map(harmless, texts))])
    assert path.read_bytes().decode("utf-8-sig") == expected.getvalue()
