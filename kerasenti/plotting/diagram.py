"""A Keras network as a diagram of its layers and their shapes. It needs no Graphviz."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from math import copysign
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path as Line

from kerasenti.plotting import messages, style
from kerasenti.plotting.labels import shortened
from kerasenti.plotting.messages import _
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining, replacing

MAX_LAYERS = 200

# In inches, which are also the units of the axes.
_BOX_WIDTH, _BOX_HEIGHT, _GAP, _LANE = 2.7, 0.46, 0.3, 0.16
_SUFFIXES = (".png", ".pdf", ".svg")


@dataclass(eq=False)
class _Box:
    """One call of a layer. `sources` are the boxes that feed it. (x, y) is its centre."""

    layer: Any
    outputs: list[Any]
    sources: list[_Box] = field(default_factory=list)
    row: int = 0
    x: float = 0

    @property
    def y(self) -> float:
        return -self.row * (_BOX_HEIGHT + _GAP)

    @property
    def is_mask(self) -> bool:
        return all(tensor.dtype == "bool" for tensor in self.outputs)


def draw_network(model: Any, path: str | Path | None = None, language: str = "en") -> Figure:
    """Draw a network from top to bottom, with each layer's output shape and number of parameters.

    A dashed line carries a padding mask. `None` in a shape is a size that may vary, such as the batch's.

    Args:
        model: A built `keras.Model`, or a fitted `SentimentClassifier` of one network.
        path: A .png (300 dpi), .pdf or .svg file to write, if any.
        language: "en" or "zh".

    Example:
        model = SentimentClassifier("slcabg").fit(texts, labels)
        draw_network(model, "slcabg.png", language="zh")
    """
    path = None if path is None else Path(path).expanduser()
    if path and path.suffix.lower() not in _SUFFIXES:
        raise KerasentiError(f"Give the diagram a name that ends in {', '.join(_SUFFIXES)}, not {path}.")
    boxes = _boxes(_output_tensors(getattr(model, "network_", model)))
    _arrange(boxes)
    with messages.language(language), style.styled():
        figure = _figure(boxes)
        if path:
            with explaining("write", path), replacing(path) as scratch:
                figure.savefig(scratch, dpi=style.DPI)
    return figure


def _output_tensors(model: Any) -> list[Any]:
    import keras

    if not isinstance(model, keras.Model):
        raise KerasentiError(
            f"Only a keras.Model, or a fitted classifier of one network, can be drawn: {model!r}."
        )
    if outputs := getattr(model, "outputs", None):
        return list(outputs)
    try:  # A subclass of Model has no graph until it is called on symbolic inputs.
        shape = model.get_build_config()["input_shape"]
        return keras.tree.flatten(model.call(keras.Input(shape[1:])))
    except Exception as error:
        raise KerasentiError(
            f"The shapes of {model.name} are not known. Call it on data first, or give it its inputs: "
            "inputs = keras.Input(shape); draw_network(keras.Model(inputs, model.call(inputs)))."
        ) from error


def _boxes(outputs: list[Any]) -> list[_Box]:
    """Every call that leads to the outputs, each after its sources.

    Keras has no public way to follow a layer that is called twice, so this reads what its own
    `plot_model` reads.
    """
    found: dict[tuple[int, int], _Box] = {}
    waiting: list[tuple[Any, _Box | None]] = [(tensor, None) for tensor in outputs]
    while waiting:
        tensor, reader = waiting.pop(0)
        layer, call, _output = tensor._keras_history
        if (id(layer), call) not in found:
            node = layer._inbound_nodes[call]
            box = found[id(layer), call] = _Box(layer, list(node.output_tensors))
            waiting += [(source, box) for source in node.input_tensors]
        if reader and found[id(layer), call] not in reader.sources:
            reader.sources.append(found[id(layer), call])
    if len(found) > MAX_LAYERS:
        raise KerasentiError(
            f"The network has {len(found):,} layers, and the limit is {MAX_LAYERS}. Draw a part."
        )
    boxes = list(TopologicalSorter({box: box.sources for box in found.values()}).static_order())
    return _without_mask_operations(boxes)


def _without_mask_operations(boxes: list[_Box]) -> list[_Box]:
    """Leave out the operations that only derive a mask, which would crowd the diagram."""
    hidden = {box for box in boxes[:-1] if box.is_mask and box.sources}
    for box in boxes:
        direct = [source for source in box.sources if source not in hidden]
        indirect = [each for source in box.sources if source in hidden for each in source.sources]
        if direct:  # A mask that Keras derives from the token ids is not shown.
            indirect = [source for source in indirect if source.is_mask]
        box.sources = list(dict.fromkeys([*direct, *indirect]))
    return [box for box in boxes if box not in hidden]


def _arrange(boxes: list[_Box]) -> None:
    """Put each box in the row below its lowest source, and centre each row under its sources."""
    rows = defaultdict(list)
    for box in boxes:
        box.row = max((source.row + 1 for source in box.sources), default=0)
        rows[box.row].append(box)
    for number, row in sorted(rows.items()):
        above = {box: fmean([each.x for each in box.sources if each.row == number - 1] or [0]) for box in row}
        row.sort(key=lambda box: (box.is_mask, above[box]))
        for place, box in enumerate(row):
            box.x = fmean(above.values()) + (place - (len(row) - 1) / 2) * (_BOX_WIDTH + _GAP)


def _figure(boxes: list[_Box]) -> Figure:
    # A line that skips rows runs down a lane of its source's own, on the nearer side.
    left = min(box.x for box in boxes) - _BOX_WIDTH / 2 - _LANE
    right = max(box.x for box in boxes) + _BOX_WIDTH / 2 + _LANE
    middle, lanes = (left + right) / 2, {}
    skipping = dict.fromkeys(source for box in boxes for source in box.sources if box.row > source.row + 1)
    for source in reversed(skipping):
        if source.x < middle - _LANE:
            lanes[source], left = left, left - _LANE
        else:
            lanes[source], right = right, right + _LANE
    bottom, top = min(box.y for box in boxes) - _BOX_HEIGHT, _BOX_HEIGHT
    figure = Figure((right - left, top - bottom))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    for box in boxes:
        _draw_box(axes, box)
        for source in box.sources:
            _draw_arrow(axes, source, box, lanes.get(source, 0))
    return figure


def _draw_box(axes: Axes, box: _Box) -> None:
    parameters = box.layer.count_params() if getattr(box.layer, "built", False) else 0
    kind = type(box.layer).__name__ if box.sources else _("Input")
    if inner := getattr(box.layer, "forward_layer", None):
        kind = f"{kind} {type(inner).__name__}"
    # A name that Keras made up, such as conv1d_2, only repeats the kind.
    if re.sub(r"_\d+$|_", "", box.layer.name) != type(box.layer).__name__.lower():
        kind = f"{kind}: {box.layer.name}"
    detail = " ".join(str(tuple(tensor.shape)) for tensor in box.outputs)
    if parameters:
        detail = _("{shape}, {parameters:,} parameters", shape=shortened(detail, 26), parameters=parameters)
    colour = style.COLOURS[0] if parameters else style.GREY if box.sources else style.COLOURS[2]
    corner = (box.x - _BOX_WIDTH / 2, box.y - _BOX_HEIGHT / 2)
    look: dict[str, Any] = {"facecolor": to_rgba(colour, 0.1), "edgecolor": colour, "linewidth": 0.9}
    axes.add_patch(FancyBboxPatch(corner, _BOX_WIDTH, _BOX_HEIGHT, "round,pad=0,rounding_size=0.06", **look))
    centred: dict[str, Any] = {"ha": "center", "va": "center"}
    axes.text(box.x, box.y + 0.1, shortened(kind, 40), fontsize=8.5, **centred)
    axes.text(box.x, box.y - 0.11, shortened(detail, 48), fontsize=7.5, color=style.GREY, **centred)


def _draw_arrow(axes: Axes, source: _Box, target: _Box, lane: float) -> None:
    start, end = source.y - _BOX_HEIGHT / 2, target.y + _BOX_HEIGHT / 2
    if target.row == source.row + 1:
        turn = start - _GAP * 0.4
        corners = [(source.x, start), (source.x, turn), (target.x, turn), (target.x, end)]
    else:
        # It leaves and enters beside the centre, to stay clear of the direct lines.
        leaves, enters = (box.x + copysign(0.35 * _BOX_WIDTH, lane - box.x) for box in (source, target))
        first, last = start - _GAP * 0.2, end + _GAP * 0.45
        corners = [
            (leaves, start),
            (leaves, first),
            (lane, first),
            (lane, last),
            (enters, last),
            (enters, end),
        ]
    line = "--" if source.is_mask else "-"
    axes.add_patch(
        FancyArrowPatch(
            path=Line(corners), arrowstyle="-|>", mutation_scale=8, color=style.GREY, ls=line, lw=0.8
        )
    )
