"""Runs folds on a Dask cluster. Workers need kerasenti installed, but no shared disk and no internet."""

import multiprocessing
import pickle
import threading
import warnings
from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from loky import BrokenProcessPool

from kerasenti.datasets import catalogue
from kerasenti.study.run import keys
from kerasenti.study.run.fold import Task, run_fold
from kerasenti.study.run.local import Outcome, new_worker
from kerasenti.study.run.store import Run
from kerasenti.study.spec.design import Configuration
from kerasenti.support.digests import digest, file_digest
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import replacing
from kerasenti.support.paths import cache_dir

# What a setting's value becomes on a worker (None if it stays), and files by their place in its cache.
Parcel = tuple[str | None, dict[str, bytes]]

_own = threading.local()


def _pack(setting: str, source: str) -> Parcel:
    if entry := catalogue.entries().get(source):
        files = [] if entry.package else zip(entry.files, catalogue.fetch(source), strict=True)
        return None, {file.place_in_cache: path.read_bytes() for file, path in files}
    if setting == "bert":
        from kerasenti.bert.hub import Pretrained

        pretrained = Pretrained.find(source)
        root, paths = pretrained.folder, pretrained.files
    else:
        root, paths = Path(source), keys.local_files(source)
    place = f"received/{digest([file_digest(path) for path in paths])}/{root.name}"
    return place, {(Path(place) / path.relative_to(root)).as_posix(): path.read_bytes() for path in paths}


def _unpack(task: Task, sources: list[str], parcels: Sequence[Parcel]) -> Task:
    """Write the files into this machine's cache, and point the task's settings at them."""
    cache = cache_dir("")
    for _, files in parcels:
        for place, content in files.items():
            if not (cache / place).exists():
                with replacing(cache / place) as scratch:
                    scratch.write_bytes(content)
    moved = {source: str(cache / place) for source, (place, _) in zip(sources, parcels, strict=True) if place}

    def here(value: Any) -> Any:
        if isinstance(value, list):
            return [here(item) for item in value]
        return moved.get(value, value) if isinstance(value, str) else value

    settings = {name: here(value) for name, value in task.configuration.settings.items()}
    return replace(task, configuration=Configuration(task.configuration.model, settings))


def _run_remotely(task: Task, rows: tuple[list[str], list[str]], sources: list[str], *parcels: Parcel) -> Run:
    """Each Dask thread has a process of its own.

    Keras draws its seeds from Python's global generator, which Dask's heartbeat also draws from, so a
    fold run inside the Dask worker would not be repeatable.
    """
    from distributed import get_worker

    if getattr(_own, "worker", None) is None:
        multiprocessing.current_process().daemon = False  # Or it could have no children.
        _own.worker = new_worker(get_worker().state.nthreads)
    try:
        return _own.worker.submit(run_fold, _unpack(task, sources, parcels), *rows).result()
    except BrokenProcessPool:
        _own.worker = None
        raise


def run_on_cluster(
    tasks: Sequence[Task], texts: list[str], labels: list[str], address: str
) -> Generator[Outcome, None, None]:
    """Each task's outcome as it finishes."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise KerasentiError(
            '--cluster needs Dask. In the project\'s folder, run: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KerasentiError(f"No Dask scheduler answers at {address}. Check the address: {error}") from error
    with client, warnings.catch_warnings():
        # Data goes as tasks, which the scheduler can hand out again. Scattered data dies with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")

        def send(value: Any) -> Any:
            return client.submit(pickle.loads, pickle.dumps(value), pure=False)

        needs = [keys.sources(task.configuration) for task in tasks]
        rows = send((texts, labels))
        parcels = {need: send(_pack(*need)) for need in {need for each in needs for need in each}}
        futures = {
            client.submit(
                _run_remotely,
                task,
                rows,
                [v for _, v in each],
                *map(parcels.get, each),
                pure=False,
                retries=1,
            ): task
            for task, each in zip(tasks, needs, strict=True)
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = error
            yield futures[future], outcome
