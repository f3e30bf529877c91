"""Finds the configuration that a name such as "dropout=0.2" or "svm, C=1" stands for."""

from contextlib import suppress
from typing import Any

from kerasenti.settings.showing import shown
from kerasenti.study.spec.design import VARIANT
from kerasenti.study.stats.scores import StudyScores
from kerasenti.support.errors import KerasentiError, unknown

# A factor and its value, both in the form in which they are compared.
Fact = tuple[str, str]


def number_of(scores: StudyScores, name: str) -> int:
    """A name is a configuration's label, or any of its factors and settings, in any order.

    Where several configurations fit, it means the one that is on the curve of a factor that it names. So
    "dropout=0.4" is that point of the dropout curve, although the other curves may all have that dropout.
    """
    labels = dict(scores.labelled())
    if name in labels:
        return labels[name]
    facts = [_facts(scores, number) for number in range(len(scores.configurations))]
    named = _parse(str(name), set().union(*facts))
    fitting = [number for number, own in enumerate(facts) if named and named <= own]
    if not fitting:
        raise unknown("configuration", name, dict.fromkeys([*labels, *_points(scores)]))
    for factor, _ in sorted(named):
        on_curve = {
            number for series in scores.study["curves"].get(factor, {}).values() for _, number in series
        }
        fitting = [number for number in fitting if number in on_curve] or fitting
    if len(fitting) > 1:
        listed = "; ".join(scores.configurations[number]["label"] for number in fitting[:8])
        raise KerasentiError(
            f"{name!r} fits {len(fitting)} configurations ({listed}). Name another factor too."
        )
    return fitting[0]


def _facts(scores: StudyScores, number: int) -> set[Fact]:
    configuration = scores.configurations[number]
    on_curves = [
        (factor, value)
        for factor, curve in scores.study["curves"].items()
        for series in curve.values()
        for value, own in series
        if own == number
    ]
    values = {"model": configuration["model"], **configuration["settings"], **dict(on_curves)}
    return {_fact(factor, value) for factor, value in values.items()}


def _fact(factor: str, value: Any) -> Fact:
    text = "".join(shown(value).split()).strip("\"'[]").casefold()
    with suppress(ValueError):
        text = repr(float(text.replace(",", "") if factor == "vocab_size" else text))
    return factor.strip(), text


def _parse(name: str, known: set[Fact]) -> set[Fact]:
    """The facts that the name lists, or none if any part is unknown. A value may itself hold commas."""
    pieces, found = name.split(","), set()
    while pieces:
        for end in range(len(pieces), 0, -1):
            part = ",".join(pieces[:end])
            factor, _, value = part.partition("=")
            readings = _fact(factor, value), _fact(VARIANT, part), _fact("model", part)
            if fact := next((each for each in readings if each in known), None):
                found.add(fact)
                pieces = pieces[end:]
                break
        else:
            return set()
    return found


def _points(scores: StudyScores) -> list[str]:
    return [
        shown(value) if factor in ("model", VARIANT) else f"{factor}={shown(value)}"
        for factor, curve in scores.study["curves"].items()
        for series in curve.values()
        for value, _ in series
    ]
