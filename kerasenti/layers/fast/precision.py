"""Whether bfloat16 matrix products are faster here than float32 ones."""

import os
from functools import cache
from pathlib import Path

from kerasenti.backend import ON_GPU, ON_TENSORFLOW

_CPU_FLAGS = {"avx512_bf16", "amx_bf16"}
_FIRST_GPU = (8, 0)  # NVIDIA's compute capability: Ampere.


@cache
def has_bfloat16() -> bool:
    """Whether the device has bfloat16 instructions that the backend uses. Without them it is far slower."""
    if not ON_TENSORFLOW:
        return False
    if ON_GPU:
        import tensorflow as tf

        details = tf.config.experimental.get_device_details(tf.config.list_physical_devices("GPU")[0])
        return details.get("compute_capability", (0, 0)) >= _FIRST_GPU
    cpu = Path("/proc/cpuinfo")
    if os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "1" or not cpu.is_file():
        return False
    return not _CPU_FLAGS.isdisjoint(cpu.read_text(encoding="utf-8").split())
