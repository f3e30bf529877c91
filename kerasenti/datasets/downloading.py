"""Downloading one file, with retries."""

import re
import time
from pathlib import Path

_TIMEOUT = (4, 30)  # Seconds to connect, and to wait for more bytes.
_PAUSES = (0.5, 1.0, 2.0, 4.0)  # Seconds before each further try.
_LONGEST_PAUSE = 30
_BUSY_STATUSES = (408, 429, 500, 502, 503, 504)


def download(address: str, target: Path) -> None:
    """Save `address` as `target`. Tries again if the server is busy or the connection breaks.

    Raises:
        ConnectionError: With the cause in words, including a proxy's own answer.
    """
    import requests

    for pause in (*_PAUSES, None):
        try:
            with requests.get(address, stream=True, timeout=_TIMEOUT) as response, target.open("wb") as file:
                response.raise_for_status()
                file.writelines(response.iter_content(1 << 16))
            return
        except requests.HTTPError as error:
            cause = f"the server answered {response.status_code} {response.reason}"
            if pause is None or response.status_code not in _BUSY_STATUSES:
                raise ConnectionError(cause) from error
            if (asked := response.headers.get("Retry-After", "")).isdecimal():
                pause = min(int(asked), _LONGEST_PAUSE)
        except requests.RequestException as error:
            root = _root_cause(error)
            if pause is None or not _may_pass(root):
                what = "the proxy" if isinstance(error, requests.exceptions.ProxyError) else "the connection"
                raise ConnectionError(f"{what} failed ({root})") from error
        time.sleep(pause)


def _root_cause(error: BaseException) -> BaseException:
    """requests and urllib3 wrap the system's or the proxy's error in several of their own."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return error


def _may_pass(error: BaseException) -> bool:
    """Whether a second try could work. A wrong address, password or certificate stays wrong."""
    if refused := re.search(r"Tunnel connection failed: (\d+)", str(error)):
        return int(refused[1]) in _BUSY_STATUSES
    broke_off = isinstance(error, ConnectionResetError | ConnectionAbortedError | TimeoutError)
    return broke_off or "IncompleteRead" in repr(error) or "EOF" in str(error)
