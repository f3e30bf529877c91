"""Self-contained HTML pages. Every value is escaped."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from kerasenti.plotting.alignment import is_numeric
from kerasenti.plotting.messages import _, class_name, current_language, stored
from kerasenti.support.files import explaining, replacing


def _embedded(png: Path) -> str:
    return f"data:image/png;base64,{base64.b64encode(png.read_bytes()).decode()}"


_environment = Environment(
    loader=PackageLoader("kerasenti.plotting"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_environment.filters["embedded"] = _embedded
_environment.globals.update(
    is_numeric=is_numeric, _=_, stored=stored, class_name=class_name, current_language=current_language
)


def is_page(path: Path, titles: Sequence[str] = ("",)) -> bool:
    """Whether a file is a page written from `base.html`, with a title that starts as one of these."""
    with path.open("rb") as file:
        head = file.read(2000).decode(errors="replace")
    return "default-src 'none'; img-src data:" in head and any(f"<title>{title}" in head for title in titles)


def write_text(path: Path, text: str) -> Path:
    with explaining("write", path), replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return path


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(**values)


def write_page(path: Path, template: str, **values: Any) -> Path:
    """Fill a template that extends `base.html`. The filter `embedded` inlines a PNG's path."""
    return write_text(path, render(template, **values))
