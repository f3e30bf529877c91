"""The device and the precision of training."""

import sys
from functools import cache

from kerasenti.backend import ON_TENSORFLOW, device
from kerasenti.layers import fast
from kerasenti.support import progress


def hardware_facts(precision: str) -> dict[str, str]:
    """What the setting `precision` comes to on this machine, and the device. The first fit tells the user."""
    if precision == "auto":
        precision = "bfloat16" if fast.has_bfloat16() else "float32"
    if progress.is_shown():
        _announce_device()
    return {"device": device(), "precision": precision}


@cache
def _announce_device() -> None:
    if device() != "cpu":
        progress.say(f"Training on the {device().upper()}.")
        return
    command = f'pip install "{"tensorflow[and-cuda]" if ON_TENSORFLOW else "jax[cuda12]"}"'
    advice = {"linux": f" For an NVIDIA GPU: {command}", "win32": f" For an NVIDIA GPU, in WSL2: {command}"}
    progress.say(f"Training on the CPU.{advice.get(sys.platform, '')}")
