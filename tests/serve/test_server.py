"""The real server, on a free port of the loopback address."""

import io
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
import requests
import samples

from kerasenti import SentimentClassifier
from kerasenti.serve.bodies import MAX_JSON_BYTES

MARKUP = '<img src=x onerror="document.title=1">< b>屏幕糟糕 &lt;script&gt;'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve") / "model"
    SentimentClassifier("svm", strip_html=False).fit(*samples.reviews()).save(folder)
    arguments = [sys.executable, "-m", "kerasenti", "serve", folder, "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
        finally:
            process.kill()


def call(method, url, **options):
    with requests.Session() as session:
        session.trust_env = False  # No proxy.
        return session.request(method, url, timeout=120, **options)


def test_predict_explain_and_health(server):
    assert call("GET", f"{server}/health").json()["labels"] == ["negative", "positive"]
    good, empty = call("POST", f"{server}/predict", json={"texts": ["屏幕很好", ""]}).json()["predictions"]
    assert (good["label"], empty["label"]) == ("positive", None)
    assert sum(good["probabilities"].values()) == pytest.approx(1)
    explanation = call("POST", f"{server}/explain", json={"text": "屏幕糟糕"}).json()
    assert min(explanation["words"], key=lambda word: word["effect"])["text"] == "糟糕"


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("predict", b"{", 422),
        ("predict", b"\xff\xfe", 422),
        ("predict", b"[" * 100_000, 422),
        ("predict", b'{"texts": "one"}', 422),
        ("predict", b'{"texts": [NaN, 3]}', 422),
        ("predict", b'{"texts": ["\\ud800"]}', 422),
        ("predict", b'{"texts": ["' + b"a" * 100_001 + b'"]}', 422),
        ("predict", b" " * (MAX_JSON_BYTES + 1), 413),
        ("explain", b'{"text": ""}', 422),
        ("predict-file?name=a.xlsx", b"PK\x03\x04 not a workbook", 422),
        ("predict-file", b"", 422),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_gets_a_clear_4xx(server, path, body, status):
    response = call("POST", f"{server}/{path}", data=body)
    assert response.status_code == status
    assert 20 < len(response.json()["detail"]) < 400


def test_a_request_for_another_host_name_is_refused(server):
    assert call("GET", f"{server}/health", headers={"Host": "other.example"}).status_code == 400


def test_a_workbook_comes_back_scored_with_its_text_as_text(server):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for cell in ("评论", "+1 屏幕很好", "电池糟糕"):
        book.active.append([cell])
    book.save(content)
    response = call(
        "POST", f"{server}/predict-file", params={"name": "../评论.xlsx"}, data=content.getvalue()
    )
    rows = list(openpyxl.load_workbook(io.BytesIO(response.content)).active.values)
    assert [row[:2] for row in rows[1:]] == [("+1 屏幕很好", "positive"), ("电池糟糕", "negative")]


def test_32_clients_each_get_their_own_answers(server):
    texts, labels = samples.reviews({"negative": 64, "positive": 64})

    def label(text):
        return call("POST", f"{server}/predict", json={"texts": [text]}).json()["predictions"][0]["label"]

    with ThreadPoolExecutor(32) as clients:
        assert list(clients.map(label, texts)) == labels


@pytest.mark.browser
def test_the_page_in_chromium(server, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    (tmp_path / "评论.csv").write_text("评论\n屏幕很好\n电池糟糕\n", encoding="gb18030")
    with sync_playwright() as playwright:
        page, loaded = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("request", lambda request: loaded.append(request.url))
        page.goto(server)
        page.fill("textarea", MARKUP)
        page.click("#review-form button")
        expect(page.locator("#review-result")).to_contain_text("Prediction: negative", timeout=60_000)
        assert page.locator("#review-result img, #review-result script, #review-result b").count() == 0
        assert "<img" in page.inner_text("#review-result")

        page.set_input_files("input[type=file]", tmp_path / "评论.csv")
        page.click("#file-form button")
        with page.expect_download() as download:
            page.click("#file-result a")
        assert "电池糟糕,negative" in download.value.path().read_text(encoding="utf-8")
    assert all(url.removeprefix("blob:").startswith(server) for url in loaded)
