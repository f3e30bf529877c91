"""A trained network that ONNX Runtime runs, without Keras."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import numpy as np

from kerasenti.runtime.batches import Sequences, like_length
from kerasenti.runtime.network_outputs import INPUTS, PROBABILITIES, token_attention
from kerasenti.support.errors import KerasentiError

GRAPH_FILE = "network.onnx"
KERAS_FILE = "network.keras"
INT8 = "int8"  # The `precision` among a graph's properties, if it has 8-bit products.

# Each thread holds one batch, so these bound the memory. Larger batches are no faster.
_BATCH_ROWS = 256
_BATCH_TOKENS = 4096
_LARGE_NETWORK_BYTES = 100_000_000
_LARGE_NETWORK_BATCH_TOKENS = 512
_MAX_THREADS = 8

_DTYPES = {"tensor(float)": "float32", "tensor(double)": "float64"}


class OnnxNetwork:
    """An exported network. It pickles, and works in threads and in forked processes.

    Args:
        files: The contents of `network.onnx` and, if there is one, of `network.keras`. The graph's large
            weights are not stored twice: it refers to their bytes in `network.keras`.

    Example:
        network = OnnxNetwork.load(Path("checkpoints/hotel"))
        network.probabilities(Sequences.of([np.array([5, 2, 9])]))
    """

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = dict(files)
        self._opened: tuple[int, Any] | None = None

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_network_files(folder))

    def save(self, folder: Path) -> None:
        for name, contents in self.files.items():
            (folder / name).write_bytes(contents)

    def probabilities(self, token_ids: Sequences) -> np.ndarray:
        self._session()  # Opened once, before the threads need it.
        batches = self._batches(token_ids.padded_lengths)

        def score(rows: np.ndarray) -> np.ndarray:
            return self.run(token_ids.pad(rows), [PROBABILITIES])[PROBABILITIES]

        threads = min(_thread_count(), len(batches))
        if threads > 1:
            with ThreadPoolExecutor(threads) as pool:
                scores = list(pool.map(score, batches))
        else:
            scores = [score(rows) for rows in batches]
        return np.concatenate(scores)[np.argsort(np.concatenate(batches))]

    def attention(self, token_ids: Sequences) -> np.ndarray | None:
        batch = token_ids.pad(np.array([0]))
        return token_attention(self.run(batch), token_ids.lengths[0], batch[0].shape[1])

    def run(self, batch: Sequence[np.ndarray], outputs: Sequence[str] | None = None) -> dict[str, np.ndarray]:
        """The named outputs, or all of them, for `[token_ids, padding_mask]`. Some graphs take no mask."""
        session = self._session()
        names = outputs or [output.name for output in session.get_outputs()]
        try:
            inputs = {
                spec.name: np.asarray(
                    batch[INPUTS.index(spec.name)], _DTYPES.get(spec.type, spec.type[len("tensor(") : -1])
                )
                for spec in session.get_inputs()
            }
            return dict(zip(names, session.run(names, inputs), strict=True))
        except Exception as error:  # ONNX Runtime's errors share no other base class.
            raise KerasentiError(f"ONNX Runtime cannot run the network: {str(error)[:300]}") from error

    def __reduce__(self) -> tuple[object, ...]:
        return OnnxNetwork, (self.files,)

    def _batches(self, lengths: np.ndarray) -> list[np.ndarray]:
        large = sum(map(len, self.files.values())) > _LARGE_NETWORK_BYTES
        max_tokens = _LARGE_NETWORK_BATCH_TOKENS if large else _BATCH_TOKENS
        groups = [np.arange(len(lengths))]
        if self._session().get_modelmeta().custom_metadata_map.get("precision") == INT8:
            # Padding changes the last digit of a sum, and rounding to 8 bits would magnify that change.
            groups = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
        return [
            group[rows]
            for group in groups
            for rows in like_length(lengths[group], _BATCH_ROWS, max_tokens=max_tokens)
        ]

    def _session(self) -> Any:
        """A forked process opens its own, since a thread of the parent may have held the session's locks."""
        opened = self._opened
        if opened is None or opened[0] != os.getpid():
            opened = self._opened = os.getpid(), _open_session(self.files)
        return opened[1]


def read_network_files(folder: Path) -> dict[str, bytes]:
    """The contents of those of a network's two files that are in `folder`."""
    paths = [folder / name for name in (GRAPH_FILE, KERAS_FILE)]
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def _open_session(files: Mapping[str, bytes]) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Errors are raised, so they need not be printed too.
    # Batches run in Python's threads. ONNX Runtime's own would not survive a fork, and gain less.
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # Without this, sums of 8-bit products can overflow on an x86 processor that lacks VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    # A graph may name files that hold its weights. No file lies under this "folder", so none can be read.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", __file__)
    if KERAS_FILE in files:
        archive = files[KERAS_FILE]
        options.add_external_initializers_from_files_in_memory([KERAS_FILE], [archive], [len(archive)])
    try:
        return onnxruntime.InferenceSession(
            files[GRAPH_FILE], options, providers=["CPUExecutionProvider"], enable_fallback=False
        )
    except Exception as error:  # ONNX Runtime's errors share no other base class.
        raise KerasentiError(
            f"ONNX Runtime cannot open {GRAPH_FILE}. Upgrade onnxruntime, or save the model again. "
            f"It said: {str(error)[:300]}"
        ) from error


def _thread_count() -> int:
    """`OMP_NUM_THREADS` if it is set, or else the cores that this process may use."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    if wanted.isdecimal():
        return int(wanted)
    return min(os.process_cpu_count() or 1, _MAX_THREADS)
