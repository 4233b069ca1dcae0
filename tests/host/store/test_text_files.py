import pytest

from tabwright.errors import TabwrightError
from tabwright.store.text_files import decode_text, read_text_file

TEXT = "first\ncafé\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_marked_file_reads_as_a_plain_one(encoding, line_end):
    content = ("\ufeff" + TEXT.replace("\n", line_end)).encode(encoding)
    assert decode_text(content, "a.md", "invalid_skill") == TEXT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT.encode("cp1252"), "Line 2 of a.md is not UTF-8.*Windows-1252"),
        (TEXT.encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        (TEXT.encode("utf-16")[:-1], "Line 2 of a.md is not UTF-16"),
        (b"x" * 101, "larger than 100 bytes"),
    ],
    ids=["Windows-1252", "unmarked", "cut", "large"],
)
def test_any_other_is_explained(tmp_path, content, cause):
    (tmp_path / "a.md").write_bytes(content)
    with pytest.raises(TabwrightError, match=cause):
        read_text_file(tmp_path / "a.md", "invalid_skill", 100)
