"""Runs a function in a new Python process, for when Keras cannot run it in this one."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kerasenti.support.errors import KerasentiError

_SCRIPT = """
import pathlib, pickle, sys
file = pathlib.Path(sys.argv[1])
sys.path[:], call = pickle.loads(file.read_bytes())
try:
    function, arguments = pickle.loads(call)
    file.write_bytes(pickle.dumps(function(*arguments)))
except Exception as error:
    sys.exit(" ".join(str(error).split()))
"""

_forked_after_keras = False


def forked_after_keras() -> bool:
    """Whether this process was forked from one that had Keras. TensorFlow and JAX may hang in it."""
    return _forked_after_keras


def _note_fork() -> None:
    global _forked_after_keras
    _forked_after_keras = "keras" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def in_new_process[Result](
    function: Callable[..., Result], *arguments: Any, backend: str | None = None
) -> Result:
    """`function(*arguments)`, on the given Keras backend. A `multiprocessing` worker may call this too."""
    environment = {**os.environ, **({"KERAS_BACKEND": backend} if backend else {})}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "call")
        file.write_bytes(pickle.dumps((sys.path, pickle.dumps((function, arguments)))))
        command = [sys.executable, "-P", "-c", _SCRIPT, str(file)]
        ended = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        if ended.returncode:
            lines = ended.stderr.decode(errors="replace").splitlines()
            raise KerasentiError(lines[-1] if lines else f"Python ended with status {ended.returncode}.")
        return pickle.loads(file.read_bytes())
