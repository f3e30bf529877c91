"""Marks a setting that has an effect only under certain values of other settings."""

from collections.abc import Mapping
from typing import Any


class OnlyWhen:
    """Says, in a setting's annotation, when the setting has an effect. Otherwise it is refused.

    Args:
        required: For each other setting, the value that it must have, or a tuple of such values.
            `A_FILE` stands for any path, and `SOME` for any value but 0, false and an empty list.

    Example:
        k: Annotated[int, OnlyWhen(pooling="kmax")] = 8
    """

    def __init__(self, **required: Any) -> None:
        self.required = {
            name: values if isinstance(values, tuple) else (values,) for name, values in required.items()
        }

    def unmet(self, values: Mapping[str, Any]) -> list[str]:
        """The other settings whose values keep this one from having an effect.

        A setting that the model does not have sets no condition.
        """
        return [
            name
            for name, allowed in self.required.items()
            if name in values and not _is_among(values[name], allowed)
        ]


class FilePath(str):
    """A setting's value that is the path of a file, and not one of the setting's own words."""


A_FILE = "a file"
SOME = "set"


def _is_among(value: Any, allowed: tuple[Any, ...]) -> bool:
    if isinstance(value, FilePath):
        return A_FILE in allowed or SOME in allowed
    return value in allowed or (SOME in allowed and bool(value))
