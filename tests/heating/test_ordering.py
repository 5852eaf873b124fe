import numpy as np
import pytest

from paddlemine.heating.ordering import in_order
from paddlemine.heating.table import read_table


@pytest.mark.parametrize(
    ("header", "times", "order"),
    [
        ("time", ["2025-10-01", "2025/9/30 23:59", "2025年9月30日 8:05:01", "2024.12.31T08:00:00.250"], [3, 2, 1, 0]),
        ("time", ["２０２５-０２-０１", "2025-01-31", "2025-01-31 0:00:01"], [1, 2, 0]),
        ("date,time", ["2025-01-02 00:00:00,9:00", "2025-01-02 00:00:00,10:00", "2025-01-01,23:00"], [2, 0, 1]),
        ("time", ["2025-01-02", "2025-01-01", "early shift"], [0, 1, 2]),
        ("time", ["02/01/2025", "01/01/2025"], [0, 1]),
        ("time", ["2025-01-02", "2025-01-01" + "x" * 999], [0, 1]),
        ("time", ["", ""], [0, 1]),
    ],
)
def test_rows_go_by_time_only_if_each_gives_it_year_first(tmp_path, header, times, order):
    path = tmp_path / "gas.csv"
    path.write_text("\n".join([f"{header},CO/ppm,O2/%", *(f"{time},5,20" for time in times)]), encoding="utf-8")
    assert in_order(read_table(path), ["co"], np.zeros(len(times), int))[1].tolist() == order
