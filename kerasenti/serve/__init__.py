"""`kerasenti serve`: a model behind a web page and a JSON API. It needs the extra `serve`."""

import ipaddress
import socket

from kerasenti.runtime.checkpoint import GENERAL
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.training.loading import ModelOrPath, load_model


def run(
    model: ModelOrPath = GENERAL, host: str = "127.0.0.1", port: int = 8000, language: str = "en"
) -> None:
    """Serve a model until Ctrl-C.

    Args:
        model: A checkpoint's path, or a fitted model.
        host: The address to listen on. The default can be reached only from this machine.
        port: 0 takes any free port.
        language: Of the page: "en" or "zh".

    Example:
        from kerasenti import serve

        serve.run("checkpoints/hotel", port=8080)
    """
    try:
        import uvicorn

        from kerasenti.serve.app import create_app
    except ImportError as error:
        raise KerasentiError(
            'The server needs FastAPI. In the project\'s folder, run: pip install ".[serve]"'
        ) from error

    trained = load_model(model)
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        name = f"[{address}]" if ":" in address else address
        is_local = ipaddress.ip_address(address).is_loopback
        # Only local names are answered, so that a web site cannot point a name of its own at this server.
        app = create_app(trained, language, hosts=["localhost", host, name] if is_local else None)
        if not is_local:
            progress.say("Anyone who can reach this address can use the model: the server has no password.")
        progress.say(f"Serving {trained.name} at http://{name}:{port}/ (Ctrl-C stops it).")
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise KerasentiError(
            f"Cannot listen on {host}, port {port}: {error}. Try another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or a small reply waits for 40 ms.
    return listener
