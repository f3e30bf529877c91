import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti.cli.printing import print_json, print_table
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import read_json, read_toml
from kerasenti.support.terminal import printable


@pytest.mark.parametrize("reader, start", [(read_json, ""), (read_toml, "a = ")])
@pytest.mark.parametrize(
    "value, cause",
    [
        ("[" * 60 + "]" * 60, "nested"),
        ("[" * 100_000 + "]" * 100_000, "nested"),
        ("9" * 30, "too large"),
        ("9" * 5000, "too large"),
        ("[1,", "not valid"),
    ],
    ids=["deep", "deeper", "large", "larger", "cut short"],
)
def test_a_hostile_file_gets_a_clear_error(tmp_path, reader, start, value, cause):
    (tmp_path / "file").write_text(start + value)
    with pytest.raises(KerasentiError, match=cause):
        reader(tmp_path / "file")


def test_terminal_escapes_are_never_printed_raw(capsys):
    text = "好\x1b[2J\x9b\r"
    progress.say(text)
    print_table([[text]])
    print_json(text)
    shown = "".join(capsys.readouterr()) + str(KerasentiError(text))
    assert shown.count("好\\u001b[2J") == 4 and not set(shown) & set("\x1b\x9b\r")


@given(st.text())
def test_printable_json_holds_the_same_text(text):
    assert json.loads(printable(json.dumps(text, ensure_ascii=False))) == text
