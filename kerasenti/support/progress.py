"""Progress bars and notices, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from datetime import timedelta

from kerasenti.support.terminal import printable

_shown: ContextVar[bool] = ContextVar("progress_shown", default=True)
_recorded: ContextVar[list[list[float]] | None] = ContextVar("progress_recorded", default=None)
_LOG_EVERY = 20.0


def say(message: str) -> None:
    """Tell the user something that is not a result."""
    if _shown.get():
        print(printable(message), file=sys.stderr, flush=True)


def say_scores(scores: dict[str, float]) -> None:
    say(", ".join(f"{name.replace('_', ' ')} {value:.4g}" for name, value in scores.items()))


@contextmanager
def silenced() -> Iterator[None]:
    """Hide all bars and notices inside the block."""
    token = _shown.set(False)
    try:
        yield
    finally:
        _shown.reset(token)


def is_shown() -> bool:
    return _shown.get()


@contextmanager
def recording() -> Iterator[list[list[float]]]:
    """Yield a list that gets, for each bar in the block, the seconds that each of its steps took."""
    bars: list[list[float]] = []
    token = _recorded.set(bars)
    try:
        yield bars
    finally:
        _recorded.reset(token)


def roughly(seconds: float) -> str:
    if seconds < 100:
        return f"{max(1, round(seconds))} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 6000 else f"{seconds / 3600:.1f} hours"


@contextmanager
def bar(
    title: str, total: float, shown: bool = True, logged: bool = True
) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar. Where output is a log, a line is printed now and then."""
    started = last = stepped = time.monotonic()
    done = 0.0
    steps: list[float] = []
    if (bars := _recorded.get()) is not None:
        bars.append(steps)
    live = shown and _shown.get() and sys.stderr.isatty()
    with _live_bar(title, total) if live else nullcontext() as redraw:

        def advance(amount: float) -> None:
            nonlocal done, last, stepped
            done += amount
            now = time.monotonic()
            if bars is not None:
                steps.append(now - stepped)
                stepped = now
            if redraw:
                redraw(amount)
            elif logged and now - last > _LOG_EVERY and 0 < done < total:
                last = now
                left = timedelta(seconds=round((now - started) * (total - done) / done))
                say(f"{title}: {done / total:.0%}, {left} left")

        yield advance


@contextmanager
def _live_bar(title: str, total: float) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal. While it is drawn, rich prints all else on standard error above it."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=3600,
    ) as progress:
        task = progress.add_task(printable(title), total=total)
        progress.advance(task, 0)
        yield lambda amount: progress.advance(task, amount)
