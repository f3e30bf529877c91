"""Stratified splits in which repeats of a text stay on one side."""

from collections.abc import Sequence

import numpy as np

from kerasenti.support.errors import KerasentiError

Split = tuple[np.ndarray, np.ndarray]


def _shuffled_by_class(
    labels: Sequence[object] | np.ndarray, groups: np.ndarray, seed: int
) -> dict[str, np.ndarray]:
    """Each class's groups in a seeded order. A group belongs to the class of its first row."""
    numbers, first = np.unique(groups, return_index=True)
    classes = np.asarray(labels)[first]
    rng = np.random.RandomState(seed)  # NumPy promises that this generator's stream never changes.
    return {str(name): rng.permutation(numbers[classes == name]) for name in np.unique(classes)}


def holdout(labels: Sequence[object] | np.ndarray, groups: np.ndarray, share: float, seed: int) -> Split:
    """About `share` of each class held out, but never a whole class.

    Args:
        labels: Each row's label.
        groups: A number for each row, from 0. Rows with the same number stay on one side.
        share: The share to hold out.
        seed: Decides which rows are held out.

    Example:
        >>> train, test = holdout(["a", "b"] * 5, np.arange(10), share=0.2, seed=0)
        >>> len(train), len(test)
        (8, 2)
    """
    classes = _shuffled_by_class(labels, groups, seed).values()
    held = [members[: min(max(1, round(share * len(members))), len(members) - 1)] for members in classes]
    test = np.isin(groups, np.concatenate(held))
    return np.flatnonzero(~test), np.flatnonzero(test)


def kfold(labels: Sequence[object] | np.ndarray, groups: np.ndarray, folds: int, seed: int) -> list[Split]:
    """`folds` splits that test every row once."""
    classes = _shuffled_by_class(labels, groups, seed)
    for name, members in classes.items():
        if len(members) < folds:
            raise KerasentiError(
                f"The class {name!r} has {len(members)} distinct texts, fewer than the {folds} folds. "
                "Use fewer folds, add rows, or remove the class."
            )
    dealt = np.concatenate(list(classes.values()))
    fold_of = np.zeros(groups.max() + 1, dtype=np.int64)
    fold_of[dealt] = np.arange(len(dealt)) % folds
    return [
        (np.flatnonzero(fold_of[groups] != n), np.flatnonzero(fold_of[groups] == n)) for n in range(folds)
    ]


def sample(labels: Sequence[object] | np.ndarray, size: int, seed: int) -> np.ndarray:
    """`size` rows in their own order, with the classes in proportion and none left out."""
    classes = _shuffled_by_class(labels, np.arange(len(labels)), seed).values()
    places = np.concatenate([np.arange(len(members)) / len(members) for members in classes])
    return np.sort(np.concatenate(list(classes))[np.argsort(places, kind="stable")[:size]])
