"""Users' text as a label, a caption or a table's cell: printable, and of a width that fits."""

import re

from rich.cells import cell_len, set_cell_size

# Control characters, lone surrogates and non-characters, which XML, LaTeX or fonts refuse.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# A line may break after a space or a Chinese character, but not before closing punctuation,
# or inside a reference such as "(Table 4)".
_UNBROKEN = re.compile(
    r"[（“]?(?:\(\w+ \d+\)|[\u2e80-\u9fff]|[^\s\u2e80-\u9fff\uff00-\uffef]{1,40}|\S)[，。；：、）”]*\s*"
)
_ACRONYMS = {
    name.lower(): name
    for name in ("SLCABG", "BERT", "BiGRU", "BiLSTM", "CNN", "GRU", "LSTM", "RNN", "SVM", "NB", "KNN", "RF")
}


def one_line(text: str) -> str:
    """`text` with single spaces for its white space, and U+FFFD for characters that cannot be printed."""
    return _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def model_title(model: str) -> str:
    """With the capitals that papers use: bilstm-cnn is BiLSTM-CNN."""
    return "-".join(_ACRONYMS.get(part, part) for part in model.split("-"))


def shortened(text: str, width: int = 40) -> str:
    """`text` on one line of at most `width` columns. A Chinese character is two columns wide."""
    text = one_line(text)
    return text if cell_len(text) <= width else f"{set_cell_size(text, width - 1).rstrip()}…"


def wrapped(text: str, width: int) -> str:
    """`text` in lines of about `width` columns. Unlike `textwrap`, it knows the width of Chinese."""
    lines = [""]
    for piece in _UNBROKEN.findall(one_line(text)):
        if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)
