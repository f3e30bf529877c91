"""Uncertainty sampling: the rows whose labels would teach a model the most."""

import heapq
from collections.abc import Iterator, Sequence
from typing import Any

from kerasenti.text.repeats import repeat_key

HEADER = ["row", "text", "label"]


class MostUncertain:
    """Keeps the `count` distinct texts with the smallest margin between their two most probable classes."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._heap: list[tuple[float, int, str]] = []  # The most certain of the kept rows is on top.
        self._kept: set[str] = set()

    def watch(self, scored: Iterator[list[Any]], text_index: int, classes: int) -> Iterator[list[Any]]:
        """Pass on rows that end in a probability for each class, and remember the uncertain ones."""
        for number, row in enumerate(scored, 1):
            if row[-1] is not None:
                self._offer(number, row[text_index], row[-classes:])
            yield row

    def _offer(self, number: int, text: str, probabilities: Sequence[float]) -> None:
        second, first = sorted(probabilities)[-2:]
        entry = second - first, -number, text
        is_full = len(self._heap) == self._count
        if (is_full and entry < self._heap[0]) or repeat_key(text) in self._kept:
            return
        self._kept.add(repeat_key(text))
        heapq.heappush(self._heap, entry)
        if is_full:
            self._kept.remove(repeat_key(heapq.heappop(self._heap)[2]))

    def sheet(self) -> list[list[Any]]:
        """The rows under `HEADER`, most uncertain first. The model's guess is left out, so it cannot sway."""
        return [[-number, text, None] for _, number, text in sorted(self._heap, reverse=True)]
