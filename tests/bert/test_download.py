"""Downloads, from a stand-in for a Hugging Face mirror on this machine."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import huggingface_hub
import pytest
from huggingface_hub import constants
from safetensors.numpy import save_file
from test_model_files import store_again

from kerasenti import KerasentiError
from kerasenti.bert.download import PINNED
from kerasenti.bert.hub import Pretrained

DEFAULT = "google-bert/bert-base-chinese"
COMMITS = {"main": "a" * 40, "v1": "b" * 40}


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        if self.server.failures.get(self.command):
            self.server.failures[self.command] -= 1
            return self.reply(self.server.failure_status)
        repository, _, rest = self.path.partition("/resolve/")
        revision, _, name = rest.partition("/")
        commit = COMMITS.get(revision, revision)
        if not rest or repository == "/nobody/nothing":
            return self.reply(404, {"X-Error-Code": "RepoNotFound"})
        if len(commit) != 40:
            return self.reply(404, {"X-Error-Code": "RevisionNotFound"})
        if not (self.server.folder / name).exists():
            # The Hub says why, and some mirrors do not.
            why = {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit} if name.endswith(".json") else {}
            return self.reply(404, why)
        content = (self.server.folder / name).read_bytes()
        checksum = hashlib.sha256(content).hexdigest()
        # A mirror passes on the Hub's offer of a Xet download.
        xet = {"X-Xet-Hash": checksum, "X-Xet-Refresh-Route": f"{self.server.url}/xet-read-token"}
        return self.reply(200, {"X-Repo-Commit": commit, "ETag": checksum, **xet}, content)

    do_GET = do_CONNECT = do_HEAD

    def reply(self, status, headers=(), content=b""):
        self.send_response(status)
        for name, value in {**dict(headers), "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(tiny_bert, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.folder = Path(shutil.copytree(tiny_bert, tmp_path / "published"))
    server.requests, server.failures, server.failure_status = [], {}, 503
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    # The library reads HF_ENDPOINT and its other variables once, into these constants.
    for name, value in {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_DISABLE_XET": False,
        "HF_HUB_OFFLINE": False,
        "HF_HUB_ETAG_TIMEOUT": 10,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }.items():
        monkeypatch.setattr(constants, name, value)
    for name in ("KERASENTI_MIRROR", "http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    huggingface_hub.close_session()
    yield server
    huggingface_hub.close_session()
    server.shutdown()
    server.server_close()


def test_a_mirror_supplies_every_file_once_and_xet_is_not_used(mirror, tiny_bert):
    assert Pretrained.find("someone/tiny").fingerprint == Pretrained.find(tiny_bert).fingerprint
    assert not any("xet" in path for path in mirror.requests)
    assert constants.HF_HUB_DISABLE_XET is False
    mirror.requests.clear()
    Pretrained.find("someone/tiny")
    assert mirror.requests == []


@pytest.mark.parametrize(
    ("name", "commit"),
    [
        (DEFAULT, PINNED[DEFAULT]),
        (f"{DEFAULT}@main", COMMITS["main"]),
        ("someone/tiny@v1", COMMITS["v1"]),
        (f"someone/tiny@{'c' * 40}", "c" * 40),
    ],
)
def test_the_default_is_pinned_and_any_revision_can_be_named(mirror, name, commit):
    assert Pretrained.find(name).folder.name == commit


def test_shards_are_downloaded_and_an_interrupted_download_is_completed(mirror):
    files = store_again(mirror.folder, save_file, "model.safetensors", 2)
    folder = Pretrained.find("someone/tiny").folder
    (folder / files[1]).unlink()
    assert set(files) < {file.name for file in Pretrained.find("someone/tiny").files}
    assert (folder / files[1]).exists()


@pytest.mark.parametrize("method", ["HEAD", "GET"])
def test_a_busy_server_is_tried_again(mirror, method):
    mirror.failures[method] = 2
    assert Pretrained.find("someone/tiny").tensors().stored_names
    assert mirror.failures[method] == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nobody/nothing", "Check the name"),
        ("someone/tiny@v9", "no such revision"),
        ("./models/my/bert", "There is no folder"),
    ],
)
def test_a_wrong_name_is_explained(mirror, name, message):
    with pytest.raises(KerasentiError, match=message):
        Pretrained.find(name)


@pytest.mark.parametrize("status", [403, 503])
def test_the_servers_own_error_is_shown(mirror, status):
    mirror.failures["HEAD"], mirror.failure_status = 99, status
    with pytest.raises(KerasentiError, match=f": .*{status} "):
        Pretrained.find("someone/tiny")


def test_a_proxys_own_error_is_shown(mirror, monkeypatch):
    mirror.failures["CONNECT"], mirror.failure_status = 99, 407
    secure = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace("http:", "https:")
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", secure)
    monkeypatch.setenv("https_proxy", mirror.url)
    with pytest.raises(KerasentiError, match="407 Proxy Authentication Required"):
        Pretrained.find("someone/tiny")
