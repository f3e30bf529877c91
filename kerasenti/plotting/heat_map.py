"""An explanation of one prediction, as a table and as a heat map."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from kerasenti.plotting import messages
from kerasenti.plotting.messages import _, class_name
from kerasenti.plotting.pages import is_page, render, write_page
from kerasenti.plotting.text_tables import Table
from kerasenti.support.errors import KerasentiError
from kerasenti.support.outputs import OutputFile

_BLUE, _ORANGE, _GREEN = "0, 114, 178", "213, 94, 0", "0, 158, 115"
_TITLES = ("Explanation", "预测解释")  # A page with one of these titles is an earlier heat map.


class Explained(Protocol):
    """What is drawn of an `Explanation`. A word has `text`, `lexicon_weight`, `attention` and `effect`."""

    @property
    def prediction(self) -> str: ...
    @property
    def probabilities(self) -> Mapping[str, float]: ...
    @property
    def explained(self) -> str: ...
    @property
    def explained_is_negative(self) -> bool: ...
    @property
    def passages(self) -> int: ...
    @property
    def words(self) -> Sequence[Any]: ...


def word_table(explanation: Explained) -> Table:
    """A header and a row per word. A column that the model has nothing for is left out."""
    words = explanation.words
    columns = {_("Word"): [word.text for word in words]}
    weights = ["" if word.lexicon_weight is None else f"{word.lexicon_weight:+g}" for word in words]
    if any(weights):
        columns[_("Lexicon weight")] = weights
    attention = ["" if word.attention is None else f"{word.attention:.3f}" for word in words]
    if any(attention):
        columns[_("Attention")] = attention
    change = _("Change in p({name}) without it", name=class_name(explanation.explained))
    columns[change] = [f"{-word.effect:+z.3f}" for word in words]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _shades(values: Sequence[float], colour: str, full_scale: float) -> list[str]:
    """CSS colours: `colour` above zero and orange below. Darkest is the largest value or `full_scale`."""
    largest = max([full_scale, *map(abs, values)])
    return [
        f"rgba({colour if value > 0 else _ORANGE}, {0.65 * abs(value) / largest:.2f})" for value in values
    ]


def _maps(explanation: Explained) -> list[tuple[str, str, list[str]]]:
    """Each heat map's title, note and colours."""
    words = explanation.words
    name, effects = class_name(explanation.explained), [word.effect for word in words]
    if explanation.explained_is_negative:  # Blue always means praise.
        effects = [-effect for effect in effects]
        note = _("Orange words raise p({name}) and blue words lower it.", name=name)
    else:
        note = _("Blue words raise p({name}) and orange words lower it.", name=name)
    note = messages.sentences(note, _("This is measured by leaving each word out."))
    if explanation.passages > 1:
        passages = _("The text is long, so each word's effect is on the score of its own passage.")
        note = messages.sentences(note, passages)
    maps = [(_("Effect of each word"), note, _shades(effects, _BLUE, 0.01))]
    if any(word.attention is not None for word in words):
        shades = _shades([word.attention or 0 for word in words], _GREEN, 1e-6)
        maps.append((_("Attention"), _("A darker word has a larger weight."), shades))
    if any(word.lexicon_weight for word in words):
        shades = _shades([word.lexicon_weight or 0 for word in words], _BLUE, 9)
        maps.append((_("Lexicon weight"), _("Blue is positive and orange is negative."), shades))
    return maps


def heat_maps_html(explanation: Explained) -> str:
    """The heat maps alone, for a notebook."""
    return render("heat_maps.html", explanation=explanation, maps=_maps(explanation))


def heat_map_file(path: str | Path) -> OutputFile:
    """Check that a heat map may be written at `path`, which can be done before the model is loaded."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise KerasentiError(f"The heat map is a web page: give a name ending in .html, not {path}.")
    output = OutputFile("explain", path, recognise=lambda file: is_page(file, _TITLES))
    output.check()
    return output


def write_heat_map(explanation: Explained, path: str | Path, language: str = "en") -> Path:
    """Write an explanation as a self-contained web page, and return its path.

    Args:
        explanation: What a model's `explain` returned.
        path: An .html file. An existing file is replaced only if it is an earlier heat map.
        language: "en" or "zh".

    Example:
        write_heat_map(model.explain("屏幕很好，但是电池太差"), "why.html", language="zh")
    """
    output = heat_map_file(path)
    with messages.language(language), output.writing():
        parts = {"explanation": explanation, "maps": _maps(explanation), "table": word_table(explanation)}
        return write_page(output.path, "explanation.html", title=_("Explanation"), **parts)
