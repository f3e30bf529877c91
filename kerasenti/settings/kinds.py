"""Types for the settings that name a file, a folder, a corpus or a model."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator, WithJsonSchema

from kerasenti.settings.conditions import FilePath


class Source:
    """Marks a setting whose value can name data that training reads."""


def _name_or_path(value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError("not a name or a path")
    return os.path.expanduser(value)  # noqa: PTH111 - a Hugging Face name must keep its slash on Windows


def _existing_file(value: Any) -> FilePath:
    path = Path(_name_or_path(value))
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
        raise ValueError("no such file")
    return FilePath(path)


A_FILE_THAT_EXISTS = "a file"

File = Annotated[str, PlainValidator(_existing_file), WithJsonSchema({"title": A_FILE_THAT_EXISTS})]
NameOrPath = Annotated[str, PlainValidator(_name_or_path), WithJsonSchema({"title": "a name or a path"})]
