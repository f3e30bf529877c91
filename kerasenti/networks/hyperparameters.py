"""The settings that several builders share, each with its meaning and legal values."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

Dropout = Annotated[float, Field(ge=0, le=0.99, description="Share of features dropped in training")]
Widths = Annotated[
    Sequence[Annotated[int, Field(ge=1, le=32)]],
    Field(min_length=1, description="Convolution widths, in words"),
]
Filters = Annotated[int, Field(ge=1, le=4096, description="Filters per convolution width")]
Units = Annotated[int, Field(ge=1, le=4096, description="Recurrent units per direction")]
AttentionUnits = Annotated[int, Field(ge=1, le=4096, description="Width of the attention layer")]
