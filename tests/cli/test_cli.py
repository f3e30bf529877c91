import csv
import io
import json
import os
import subprocess
import sys
import tracemalloc

import openpyxl
import pytest
import samples

from kerasenti import SentimentClassifier, predict_file
from kerasenti.runtime import predictions
from kerasenti.training.models import model_names

EXPORT = (
    'id,review,note\n007,=1+1 质量很好,NA\n12345678901234567890,<script>x</script> 屏幕太差,\n009,,"a,b"\n'
)


OWN_BUILDER = """
import keras
from kerasenti.networks import classify, word_inputs

class Double(keras.layers.Layer):
    def call(self, x):
        return 2 * x

def build(embedding, num_classes, hidden=8):
    token_ids, mask = word_inputs()
    x = keras.layers.GlobalAveragePooling1D()(embedding(token_ids), mask=mask)
    return keras.Model([token_ids, mask], classify(Double()(keras.layers.Dense(hidden)(x)), num_classes, 0.1))
"""


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli") / "模型"
    SentimentClassifier("svm").fit(*samples.reviews()).save(folder)
    return folder


def test_train_then_evaluate(tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, labels = samples.reviews()
    samples.write_csv(
        tmp_path / "评论.csv", texts, [5 if label == "positive" else 1 for label in labels], "gb18030"
    )
    status, printed, errors = command("train", "评论.csv", "--set", "epochs=4", "--set", "learning_rate=0.01")
    assert status == 0
    assert "1-2 negative" in errors
    assert command("evaluate", printed.split()[-1], "评论.csv")[0] == 2
    samples.write_csv(tmp_path / "评论.csv", [f"另外，{text}" for text in texts], labels)
    status, printed, _ = command("evaluate", printed.split()[-1], "评论.csv", "--json")
    assert (
        json.loads(printed).items()
        >= {"rows": 120, "accuracy": 1, "f1": 1, "confusion": [[60, 0], [0, 60]]}.items()
    )
    assert "true \\ predicted" in command("evaluate", "评论-fast", "评论.csv")[1]


def test_a_builder_in_a_file_trains_and_then_predicts_without_the_file(tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_nets.py").write_text(OWN_BUILDER)
    samples.write_csv(tmp_path / "own.csv", *samples.reviews())
    changes = ["--set", "hidden=5", "--set", "learning_rate=0.02"]
    assert command("train", "own.csv", "--model", "my_nets.py:build", *changes)[0] == 0
    assert "hidden" in command("models", "my_nets.py:build")[1]
    (tmp_path / "my_nets.py").unlink()
    arguments = [sys.executable, "-m", "kerasenti", "predict", "own-build", "--text", "屏幕糟糕"]
    assert "屏幕糟糕,negative," in subprocess.run(arguments, capture_output=True).stdout.decode()
    assert SentimentClassifier.load("own-build").settings_["hidden"] == 5


def test_train_takes_several_corpora_each_with_its_own_labels(tmp_path, command):
    texts, labels = samples.reviews()
    samples.write_csv(tmp_path / "a.csv", texts[::2], [int(label == "positive") for label in labels[::2]])
    samples.write_csv(
        tmp_path / "b.csv", texts[1::2], [1 if label == "positive" else -1 for label in labels[1::2]]
    )
    status, _, errors = command(
        "train", tmp_path / "a.csv", tmp_path / "b.csv", "--model", "nb", "--out", tmp_path / "m"
    )
    assert (status, "60 negative, 60 positive" in errors) == (0, True)


def test_train_refuses_to_replace_a_folder_before_it_trains(tmp_path, command):
    reviews = samples.write_csv(tmp_path / "reviews.csv", *samples.reviews())
    status, _, errors = command("train", reviews, "--out", tmp_path)
    assert status == 2
    assert "will not be replaced" in errors
    assert "epoch" not in errors


def test_predict_keeps_every_row_and_column_as_typed(checkpoint, tmp_path, command):
    (source := tmp_path / "in.csv").write_text(EXPORT, encoding="gb18030")
    status, printed, _ = command("predict", checkpoint, source)
    header, *rows = csv.reader(io.StringIO(printed))
    assert (status, header) == (0, ["id", "review", "note", "prediction", "p_negative", "p_positive"])
    assert [row[:4] for row in rows] == [
        ["007", "'=1+1 质量很好", "NA", "positive"],
        ["12345678901234567890", "<script>x</script> 屏幕太差", "", "negative"],
        ["009", "", "a,b", ""],
    ]
    assert float(rows[0][4]) + float(rows[0][5]) == pytest.approx(1)
    assert command("predict", checkpoint, source, "--out", tmp_path / "out.xlsx")[0] == 0
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1 质量很好", "s")
    assert command("predict", checkpoint, source, "--out", source)[0] == 2
    assert source.read_text(encoding="gb18030") == EXPORT


def test_a_classical_model_works_without_tensorflow_under_a_locale_that_is_not_utf8(tmp_path):
    code = (
        "import atexit, sys, kerasenti.cli; atexit.register(lambda: print('keras' in sys.modules)); "
        "kerasenti.cli.main()"
    )
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(*arguments, given=b""):
        done = subprocess.run(
            [sys.executable, "-c", code, *arguments],
            input=given,
            env=environment,
            cwd=tmp_path,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        *lines, imported_keras = done.stdout.decode().splitlines()
        assert imported_keras == "False"
        return lines

    for text, label in zip(*samples.reviews(), strict=True):
        (folder := tmp_path / "评论" / {"positive": "好评", "negative": "差评"}[label]).mkdir(
            parents=True, exist_ok=True
        )
        (folder / f"{len(list(folder.iterdir()))}.txt").write_text(text, encoding="utf-8")
    run("train", "评论", "--model", "svm", "--out", "模型")
    assert run("predict", "模型", "--text", "屏幕很好")[1].startswith("屏幕很好,positive,")
    assert run("predict", "模型", "-", given="电池太差\n物流不错\n".encode())[1].startswith(
        "电池太差,negative,"
    )


def test_predict_keeps_the_order_of_many_rows_in_memory_that_does_not_grow(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(predictions, "_CHUNK_ROWS", 256)
    peaks = []
    for rows in (3000, 24_000):
        (tmp_path / "in.txt").write_text(
            "".join(f"第{n}次买，屏幕{'很好' if n % 3 else '太差'}\n" for n in range(rows)), encoding="utf-8"
        )
        tracemalloc.start()
        assert predict_file(checkpoint, tmp_path / "in.txt", tmp_path / "out.csv") == rows
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
    _, *written = csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())
    assert [(row[0].split("次")[0], row[1]) for row in written] == [
        (f"第{n}", "positive" if n % 3 else "negative") for n in range(rows)
    ]


def test_explain_keeps_a_reviews_markup_as_text(checkpoint, tmp_path, command):
    status, printed, _ = command(
        "explain", checkpoint, "--text", "<script>x</script>屏幕糟糕", "--out", tmp_path / "a.html"
    )
    assert status == 0
    assert printed.startswith("Prediction: negative")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "糟糕</span>" in page
    assert "<script" not in page


def test_corpus_show(tmp_path, command):
    path = samples.write_csv(tmp_path / "own.csv", ["屏幕很好", "屏幕很好", "", "电池糟糕"], [1, 1, 1, 0])
    facts = json.loads(command("corpus", "show", path, "--json")[1])
    assert (facts["rows"], facts["labels"], facts["vocabulary"]) == (2, {"negative": 1, "positive": 1}, 5)
    assert facts["dropped"] == {"empty": 1, "duplicate": 1}
    assert "empty 1, duplicate 1" in command("corpus", "show", path)[1]


def test_listings(command):
    assert [line.split()[0] for line in command("models")[1].splitlines()[1:]] == model_names()
    assert all("seed" in command("models", name)[1] for name in model_names())
    assert "Tan Songbo" in command("corpus", "list")[1]


def test_listings_import_no_heavy_library():
    code = (
        "import sys, kerasenti.cli, kerasenti.datasets.catalogue; "
        "print({'scipy', 'pandas', 'keras'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train reviews --model svn", "Did you mean 'svm'"),
        ("train reviews --set dropout", "KEY=VALUE"),
        ("train hotle", "Did you mean 'hotel'"),
        ("predict absent --text 好", "not a checkpoint"),
        ("predict", "either a file"),
        ("predict a b c", "either a file"),
        ("train reviews --model svm --model nb", "given twice"),
        ("train reviews --model svm --set C=1 --set C=2", "twice"),
        ("train reviews --model svm --set vocab_size=9", "no effect unless features is"),
        ("train reviews --model absent.py:build", "no file absent.py"),
        ("study quikstart", "Did you mean 'quickstart'"),
        ("report absent", "not a study's folder"),
    ],
)
def test_a_mistake_gives_status_2_and_one_message(command, arguments, message):
    status, printed, errors = command(*arguments.split())
    assert (status, printed, len(errors.splitlines())) == (2, "", 1)
    assert message in errors
