"""The checks of the exercises: one module for each lab."""

from importlib import import_module

from kerasenti.course.checks.tools import Exercise
from kerasenti.support.errors import KerasentiError

LABS = range(1, 9)


def exercises(lab: int) -> dict[str, Exercise]:
    """A lab's exercises in order, by the name of the function or class that the student writes."""
    if lab not in LABS:
        raise KerasentiError(f"There is no lab {lab!r}. The labs are {LABS[0]} to {LABS[-1]}.")
    module = import_module(f"{__name__}.lab{lab}")
    return {each.name: each for each in vars(module).values() if isinstance(each, Exercise)}
