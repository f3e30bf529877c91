"""Times `kerasenti serve`: one client's latency, and then 32 clients at once.

python benchmarks/server.py [CHECKPOINT]
"""

import http.client
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from kerasenti import load_corpus

CLIENTS, REQUESTS_EACH = 32, 100


def ask(port: int, texts: list[str]) -> list[tuple[float, str | None]]:
    """Each text's seconds and label, over one connection. A request that fails has no label."""
    connection, answers = http.client.HTTPConnection("127.0.0.1", port), []
    for text in texts:
        started = time.perf_counter()
        connection.request("POST", "/predict", json.dumps({"texts": [text]}))
        response = connection.getresponse()
        body = response.read()
        label = json.loads(body)["predictions"][0]["label"] if response.status == 200 else None
        answers.append((time.perf_counter() - started, label))
    return answers


def main() -> None:
    corpus = load_corpus("online-shopping")
    rows = np.random.default_rng(0).choice(len(corpus), CLIENTS * REQUESTS_EACH, replace=False)
    texts = [corpus.texts[row] for row in rows]
    command = [sys.executable, "-m", "kerasenti", "serve", *sys.argv[1:], "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stderr.readline())[1])
            seconds, alone = zip(*ask(port, texts), strict=True)
            median, slow = 1000 * np.percentile(seconds, [50, 99])
            print(f"One client: median {median:.1f} ms, 99th percentile {slow:.1f} ms")

            shares = [texts[start : start + REQUESTS_EACH] for start in range(0, len(texts), REQUESTS_EACH)]
            started = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as clients:
                labels = [
                    label for answers in clients.map(ask, [port] * CLIENTS, shares) for _, label in answers
                ]
            rate = len(texts) / (time.perf_counter() - started)
            right = sum(label is not None and label == own for label, own in zip(labels, alone, strict=True))
            print(
                f"{CLIENTS} clients: {rate:.0f} requests a second; {right} of {len(texts)} answered as alone"
            )
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
