import codecs

import pytest

from gbcore import Error
from gbcore.support.text import read_text

TEXTS = ["Pokémon \u2019s €5\nnext\n", "é", "plain", '<?xml encoding="koi8-r"?> é', ""]
SAVED = [
    *((name, b"") for name in ("utf-8", "utf-8-sig", "cp1252")),
    ("utf-16-le", codecs.BOM_UTF16_LE),
    ("utf-16-be", codecs.BOM_UTF16_BE),
]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize(("encoding", "mark"), SAVED)
def test_each_promised_encoding_gives_the_same_text(tmp_path, text, encoding, mark):
    (path := tmp_path / "file").write_bytes(mark + text.replace("\n", "\r\n").encode(encoding))
    assert read_text(path, 1000, "a file", Error) == text


def test_a_byte_that_the_windows_code_page_lacks_costs_no_other_letter(tmp_path):
    (path := tmp_path / "file").write_bytes(b"caf\xe9 \x81")
    assert read_text(path, 1000, "a file", Error)[:5] == "café "
