"""Text in a CSV file, as a spreadsheet must get it."""

import re

CSV_ENCODING = "utf-8-sig"  # without the byte-order mark, Excel reads UTF-8 as GBK
# Also after a semicolon or a line break: where that is the separator, a spreadsheet starts a cell there.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|")*[=+\-@＝＋－＠])(?![+-]\d+(?:[.,]\d+)?\Z)""")


def harmless(text: str) -> str:
    """An apostrophe before whatever a spreadsheet would run as a formula."""
    return _FORMULA.sub("'", text)
