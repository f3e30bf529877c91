"""An explanation as a table and as a heat map."""

from collections.abc import Sequence
from pathlib import Path

from kerasenti.plotting.pages import render, write_page
from kerasenti.runtime.explanation import Explanation
from kerasenti.support.errors import KerasentiError

_BLUE, _ORANGE, _GREEN = "0, 114, 178", "213, 94, 0", "0, 158, 115"


def word_table(explanation: Explanation) -> list[list[str]]:
    """A header and a row per word. A column that the model has nothing for is left out."""
    columns = {
        "Word": [word.text for word in explanation.words],
        "Lexicon weight": [
            "" if w.lexicon_weight is None else f"{w.lexicon_weight:+g}" for w in explanation.words
        ],
        "Attention": [
            "" if word.attention is None else f"{word.attention:.3f}" for word in explanation.words
        ],
        f"Change in p({explanation.explained}) without it": [f"{-w.effect:+z.3f}" for w in explanation.words],
    }
    for name in ("Lexicon weight", "Attention"):
        if not any(columns[name]):
            del columns[name]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _shades(values: Sequence[float], above: str, floor: float) -> list[str]:
    strongest = max([floor, *map(abs, values)])
    return [
        f"rgba({above if value > 0 else _ORANGE}, {0.65 * abs(value) / strongest:.2f})" for value in values
    ]


def _maps(explanation: Explanation) -> list[tuple[str, str, list[str]]]:
    """Each heat map's title, note and colours."""
    words = explanation.words
    maps = [
        (
            "Effect of each word",
            f"Blue words raise p({explanation.explained}) and orange words lower it, "
            "judged by leaving each out.",
            _shades([word.effect for word in words], _BLUE, 0.01),
        )
    ]
    if any(word.attention is not None for word in words):
        maps.append(
            ("Attention", "Darker is more.", _shades([w.attention or 0 for w in words], _GREEN, 1e-6))
        )
    if any(word.lexicon_weight for word in words):
        shades = _shades([word.lexicon_weight or 0 for word in words], _BLUE, 9)
        maps.append(("Lexicon weight", "Blue is positive and orange is negative.", shades))
    return maps


def heat_maps_html(explanation: Explanation) -> str:
    return render("heat_maps.html", explanation=explanation, maps=_maps(explanation))


def write_heat_map(explanation: Explanation, path: str | Path) -> Path:
    """Write the explanation as a self-contained page."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise KerasentiError(f"The heat map is a web page: give a name ending in .html, not {path}.")
    maps, table = _maps(explanation), word_table(explanation)
    return write_page(
        path, "explanation.html", title="Explanation", explanation=explanation, maps=maps, table=table
    )
