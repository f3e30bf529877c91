"""Runs folds on a Dask cluster. Workers need kerasenti installed, but no shared disk and no internet."""

import multiprocessing
import pickle
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle
from loky import BrokenProcessPool

from kerasenti.datasets import catalogue
from kerasenti.study.run.code import Fingerprinter
from kerasenti.study.run.data import Rows
from kerasenti.study.run.fold import Outcome, Result, Task, run_task
from kerasenti.study.run.local import new_worker
from kerasenti.support import progress
from kerasenti.support.digests import digest, file_digest
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import replacing
from kerasenti.support.paths import cache_dir
from kerasenti.training.sources import Source

# A source's place in a worker's cache (None if its name is enough), and its files by their places there.
Parcel = tuple[str | None, dict[str, bytes]]

# How long a study waits while the cluster has no workers. A batch queue can take minutes to start them.
PATIENCE_SECONDS = 600.0
_POLL_SECONDS = 1.0

_own = threading.local()


def run_on_cluster(waiting: deque[Task], rows: Rows, address: str) -> Generator[Outcome]:
    """Each task's outcome as it finishes. The caller may add tasks to `waiting` meanwhile."""
    client = _connect(address)
    from distributed import wait

    with client, warnings.catch_warnings():
        # Data goes as tasks, which the scheduler can hand out again. Scattered data dies with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")

        def send(value: Any) -> Any:
            return client.submit(pickle.loads, pickle.dumps(value), pure=False)

        workers = _Workers(client, address)
        workers.require()
        sent_rows = send(rows)
        parcels: dict[Source, Any] = {}
        running: dict[Any, Task] = {}
        while waiting or running:
            while waiting:
                task = waiting.popleft()
                sources = task.configuration.sources
                parcels |= {source: send(_pack(source)) for source in sources if source not in parcels}
                own = [parcels[source] for source in sources]
                arguments = _pickled(task), sent_rows, pickle.dumps(sources), *own
                running[client.submit(_run_remotely, *arguments, pure=False, retries=1)] = task
            with client.as_current(), suppress(TimeoutError):
                wait(list(running), timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
            workers.require()
            for future in [future for future in running if future.done()]:
                try:
                    outcome = future.result()
                except Exception as error:
                    outcome = error
                yield running.pop(future), outcome


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise KerasentiError(
            '--cluster needs Dask. In the project\'s folder, run: pip install ".[cluster]"'
        ) from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KerasentiError(f"No Dask scheduler answers at {address}. Check the address: {error}") from error


class _Workers:
    """Watches that the cluster has workers, and that each has this kerasenti."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._checked: set[str] = set()

    def require(self) -> None:
        def version() -> str:
            """A local function is sent as code, so it runs even where kerasenti is missing."""
            from importlib import import_module, metadata

            try:
                method = import_module("kerasenti.study.run.keys").METHOD
            except ImportError:
                return "no kerasenti, or an old one"
            releases = (each.version for each in metadata.distributions(name="kerasenti"))
            return f"kerasenti {next(releases, 'from source')} (method {method})"

        if new := self._present() - self._checked:
            # A worker that leaves at this moment is ignored.
            for worker, theirs in self._client.run(version, workers=list(new), on_error="ignore").items():
                if theirs != version():
                    raise KerasentiError(
                        f"The Dask worker {worker} has {theirs}, but this machine has {version()}. "
                        "Install the same version on both."
                    )
            self._checked |= new

    def _present(self) -> set[str]:
        started, said = time.monotonic(), False
        while not (workers := self._listed()):
            limit = progress.roughly(PATIENCE_SECONDS)
            if time.monotonic() - started > PATIENCE_SECONDS:
                raise KerasentiError(
                    f"The Dask scheduler at {self._address} has had no workers for {limit}. Start some with "
                    f"`dask worker {self._address}`, and run the study again: finished folds are kept."
                )
            if not said:
                progress.say(f"The Dask scheduler at {self._address} has no workers. Waiting up to {limit}.")
                said = True
            time.sleep(_POLL_SECONDS)
        return workers

    def _listed(self) -> set[str]:
        try:
            return set(self._client.nthreads())
        except Exception as error:  # Dask has several kinds of error for a closed connection.
            raise KerasentiError(
                f"The Dask scheduler at {self._address} no longer answers. "
                "Start it, and run the study again: finished folds are kept."
            ) from error


def _pickled(task: Task) -> bytes:
    """The task, with the code of the user's own modules, which the workers lack."""
    code = Fingerprinter()
    code.describe(task.configuration.values)
    own = (code.packages & sys.modules.keys()) - cloudpickle.list_registry_pickle_by_value()
    for name in own:
        cloudpickle.register_pickle_by_value(sys.modules[name])
    try:
        return pickle.dumps(task)
    finally:
        for name in own:
            cloudpickle.unregister_pickle_by_value(sys.modules[name])


def _pack(source: Source) -> Parcel:
    if source.in_catalogue:
        entry = catalogue.entries()[source.name]
        files = [] if entry.package else zip(entry.files, source.files(), strict=True)
        return None, {file.place_in_cache: path.read_bytes() for file, path in files}
    paths = source.files()
    root = paths[0].parent if source.setting == "bert" else Path(source.name)
    place = f"received/{digest([file_digest(path) for path in paths])}/{root.name}"
    return place, {(Path(place) / path.relative_to(root)).as_posix(): path.read_bytes() for path in paths}


def _unpack(sources: Sequence[Source], parcels: Sequence[Parcel]) -> dict[Source, str]:
    """Write the files into this machine's cache, and return where the sources now are."""
    cache = cache_dir("")
    for _, files in parcels:
        for place, content in files.items():
            if not (cache / place).exists():
                with replacing(cache / place) as scratch:
                    scratch.write_bytes(content)
    return {source: str(cache / place) for source, (place, _) in zip(sources, parcels, strict=True) if place}


def _run_remotely(task: bytes, rows: Rows, sources: bytes, *parcels: Parcel) -> Result:
    """Each Dask thread has a process of its own, and only that process unpickles the task.

    Keras draws its seeds from Python's global generator, which Dask's heartbeat also draws from, so a
    fold run inside the Dask worker would not be repeatable.
    """
    from distributed import get_worker

    if getattr(_own, "worker", None) is None:
        multiprocessing.current_process().daemon = False  # Or it could have no children.
        _own.worker = new_worker(get_worker().state.nthreads)
    try:
        return _own.worker.submit(_run_moved, task, rows, _unpack(pickle.loads(sources), parcels)).result()
    except BrokenProcessPool:
        _own.worker = None
        raise


def _run_moved(pickled: bytes, rows: Rows, moved: dict[Source, str]) -> Result:
    """Run a task with its settings pointing at this machine's copies of the sources."""
    task = pickle.loads(pickled)

    def here(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [here(name, item) for item in value]
        return moved.get(Source(name, value), value) if isinstance(value, str) else value

    settings = {name: here(name, value) for name, value in task.configuration.settings.items()}
    return run_task(replace(task, configuration=replace(task.configuration, settings=settings)), rows)
