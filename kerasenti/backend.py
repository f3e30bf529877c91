"""Imports Keras quietly and with fast defaults. Every other module takes Keras from here.

A variable that the user has set is never overridden.
"""

import gc
import json
import os
import platform
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.support.errors import KerasentiError

Tensor = Any


@contextmanager
def _native_stderr_closed() -> Iterator[None]:
    """TensorFlow's C++ start-up notices are printed before any log level applies."""
    sys.stderr.flush()
    saved, sink = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(sink, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(sink)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Importing makes a great many objects and little garbage, so searching them is wasted time."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def _require_supported(backend: str) -> None:
    if backend not in ("tensorflow", "jax"):
        raise KerasentiError(
            f"Keras is set to the backend {backend!r}, and kerasenti trains on TensorFlow or JAX only. "
            "Set the environment variable KERAS_BACKEND to tensorflow or jax."
        )


def _chosen_backend() -> str:
    """The backend that Keras will import, which may not even be installed."""
    if "keras" in sys.modules:
        return sys.modules["keras"].backend.backend()
    if os.environ.get("KERAS_BACKEND"):
        return os.environ["KERAS_BACKEND"]
    folder = Path(os.environ.get("KERAS_HOME", "~/.keras")).expanduser()
    try:
        return json.loads((folder / "keras.json").read_bytes()).get("backend", "tensorflow")
    except OSError, ValueError:
        return "tensorflow"


_require_supported(_chosen_backend())
_quiet = os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "3"
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
if platform.machine().lower() in ("x86_64", "amd64"):
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")

with _native_stderr_closed() if _quiet else nullcontext(), _collector_paused():
    import keras
    from keras import ops

    ON_TENSORFLOW: bool = keras.backend.backend() == "tensorflow"
    ON_GPU = False  # Only TensorFlow's code needs to know.
    if ON_TENSORFLOW:
        import tensorflow

        ON_GPU = bool(tensorflow.config.list_physical_devices("GPU"))
        if _quiet:
            tensorflow.get_logger().setLevel("ERROR")


@contextmanager
def explicit_masks() -> Iterator[None]:
    """Keras warns that a recurrent layer drops its mask. Here every layer is handed its own."""
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", message=r"Layer '\w*' \(of type (GRU|LSTM|SimpleRNN|Bidirectional)\)"
        )
        yield


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Keras is repeatable inside the block, and the caller's `random` and `np.random` are left as they were.

    Keras draws a seed from `random` for every layer that it makes, so loading a network needs this too.
    """
    python_state, numpy_state = random.getstate(), np.random.get_state()
    # Not `keras.utils.set_random_seed`, which also makes TensorFlow forget every graph it has optimised.
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def device() -> str:
    """Where networks run: `cpu`, `gpu` or `tpu`."""
    if ON_TENSORFLOW:
        return "gpu" if ON_GPU else "cpu"
    import jax

    return jax.default_backend()


__all__ = ["ON_GPU", "ON_TENSORFLOW", "Tensor", "device", "explicit_masks", "keras", "ops", "seeded"]
