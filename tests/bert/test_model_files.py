"""Which folders load, and which are refused. None of this needs TensorFlow."""

import importlib.metadata
import json
import pickle
import shutil
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from kerasenti import KerasentiError
from kerasenti.bert import legacy_weights
from kerasenti.bert.hub import Pretrained
from kerasenti.bert.weights import Tensors

WORDS = "embeddings.word_embeddings.weight"


@pytest.fixture
def folder(tiny_bert, tmp_path):
    return Path(shutil.copytree(tiny_bert, tmp_path / "bert"))


def edit(path, **changes):
    options = (json.loads(path.read_text()) if path.exists() else {}) | changes
    path.write_text(json.dumps({name: value for name, value in options.items() if value is not ...}))


def store_again(folder, save, name, shards):
    """Replace the folder's weights by `name`, or by its shards and their index."""
    tensors = load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    stem, suffix = name.split(".")
    files = [f"{stem}-{n + 1:05}-of-{shards:05}.{suffix}" for n in range(shards)] if shards > 1 else [name]
    weight_map = {tensor: files[n % shards] for n, tensor in enumerate(tensors)}
    for file in files:
        save({tensor: tensors[tensor] for tensor in tensors if weight_map[tensor] == file}, folder / file)
    if shards > 1:
        (folder / f"{name}.index.json").write_text(json.dumps({"weight_map": weight_map}))
    return files


def save_pytorch(tensors, path, **options):
    torch = pytest.importorskip("torch")
    torch.save({name: torch.tensor(value) for name, value in tensors.items()}, path, **options)


def save_old_pytorch(tensors, path):
    save_pytorch(tensors, path, _use_new_zipfile_serialization=False)


@pytest.mark.parametrize(
    ("save", "name", "shards"),
    [
        (save_file, "model.safetensors", 3),
        (save_pytorch, "pytorch_model.bin", 1),
        (save_old_pytorch, "pytorch_model.bin", 1),
        (save_pytorch, "pytorch_model.bin", 2),
    ],
)
def test_every_layout_gives_the_same_tensors(tiny_bert, folder, save, name, shards):
    files = store_again(folder, save, name, shards)
    pretrained, expected = Pretrained.find(folder), Pretrained.find(tiny_bert).tensors()
    tensors = pretrained.tensors()
    assert tensors.stored_names == expected.stored_names
    assert all(np.array_equal(tensors[name], expected[name]) for name in expected.stored_names)
    assert set(files) < {file.name for file in pretrained.files}


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_16_bit_weights_are_widened(folder, dtype):
    stored = load_file(folder / "model.safetensors")
    save_file({name: value.astype(dtype) for name, value in stored.items()}, folder / "model.safetensors")
    exact = stored[f"bert.{WORDS}"]
    widened = Pretrained.find(folder).tensors().floats(WORDS, exact.shape)
    assert widened.dtype == np.float32
    np.testing.assert_allclose(widened, exact, atol=0.02)


def test_a_tensor_of_another_shape_is_refused(folder):
    with pytest.raises(KerasentiError, match="same model"):
        Pretrained.find(folder).tensors().floats(WORDS, (3, 3))


def test_a_missing_shard_is_named(folder):
    files = store_again(folder, save_file, "model.safetensors", 2)
    (folder / files[1]).unlink()
    with pytest.raises(KerasentiError, match=files[1]):
        Pretrained.find(folder)


def test_an_index_may_name_only_files_beside_it(folder):
    store_again(folder, save_file, "model.safetensors", 2)
    edit(folder / "model.safetensors.index.json", weight_map={WORDS: "../other.safetensors"})
    with pytest.raises(KerasentiError, match="beside it"):
        Pretrained.find(folder)


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.mkdir, (self.path,)


def test_a_pytorch_file_never_runs_code(folder, tmp_path):
    torch = pytest.importorskip("torch")
    (folder / "model.safetensors").unlink()
    torch.save({"weight": MakesAFolder(tmp_path / "ran")}, folder / "pytorch_model.bin")
    with pytest.raises(KerasentiError, match="could run code"):
        Pretrained.find(folder).tensors()
    assert not (tmp_path / "ran").exists()
    (folder / "pytorch_model.bin").write_bytes(b"")
    with pytest.raises(KerasentiError, match="damaged"):
        Pretrained.find(folder).tensors()


@pytest.mark.parametrize("installed", [None, "2.5.1+cpu"])
def test_without_a_safe_pytorch_the_error_gives_the_command(folder, own_cache, monkeypatch, installed):
    def version(name):
        if installed is None:
            raise importlib.metadata.PackageNotFoundError(name)
        return installed

    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    monkeypatch.setattr(importlib.metadata, "version", version)
    with pytest.raises(KerasentiError, match=r"pip install .torch"):
        Pretrained.find(folder).tensors()


@pytest.mark.parametrize(
    ("file", "changes", "message"),
    [
        ("config.json", {"model_type": ...}, 'no "model_type"'),
        ("config.json", {"model_type": "electra"}, "'electra' model"),
        ("config.json", {"model_type": "roberta"}, "has no words"),
        ("config.json", {"model_type": "xlm-roberta"}, "tokenizer"),
        ("config.json", {"hidden_act": "relu"}, "hidden_act"),
        ("config.json", {"model_type": "distilbert", "activation": "relu"}, "activation"),
        ("config.json", {"position_embedding_type": "relative_key"}, "position_embedding_type"),
        ("config.json", {"is_decoder": True}, "is_decoder"),
        ("config.json", {"pruned_heads": {"0": [1]}}, "pruned_heads"),
        ("config.json", {"auto_map": {"AutoModel": "own.Model"}}, "auto_map"),
        ("config.json", {"num_attention_heads": 3}, "multiple"),
        ("config.json", {"hidden_size": "wide"}, "hidden_size"),
        ("config.json", {"vocab_size": 10}, "vectors for 10"),
        ("tokenizer_config.json", {"never_split": ["屏幕"]}, "never_split"),
        ("tokenizer_config.json", {"do_basic_tokenize": False}, "do_basic_tokenize"),
        ("tokenizer_config.json", {"tokenizer_class": "RoFormerTokenizer"}, "code of its own"),
        ("tokenizer_config.json", {"tokenizer_class": "BertJapaneseTokenizer"}, "code of its own"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(folder, file, changes, message):
    edit(folder / file, **changes)
    with pytest.raises(KerasentiError, match=message):
        Pretrained.find(folder).pieces()


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("content", ["{", "[]"])
def test_a_damaged_file_gets_a_clear_error(folder, file, content):
    def load():
        pretrained = Pretrained.find(folder)
        return pretrained.pieces(), pretrained.tensors()

    (folder / file).write_text(content)
    with pytest.raises(KerasentiError, match="again"):
        load()


def test_the_same_words_get_the_same_pieces_except_in_an_old_checkpoint(tiny_bert):
    pieces = Pretrained.find(tiny_bert).pieces()
    texts = ["电池很失望", "電池 很 失望", "", "此用户没有填写评价。"]
    plain, traditional, empty, placeholder = (ids.tolist() for ids in pieces.encode(texts, 40))
    assert (traditional, placeholder) == (plain, empty)
    assert pieces.from_config(pieces.serialised, pieces.get_config()).clean(texts[1]) == texts[0]
    assert pieces.from_config(pieces.serialised, {"strip_html": True}).clean(texts[1]) == texts[1]


def test_an_old_pytorch_file_keeps_shared_and_transposed_tensors(tmp_path):
    torch = pytest.importorskip("torch")
    table = torch.arange(12.0).reshape(3, 4)
    state = {"table": table, "tied": table.T, "row": table[1], "places": torch.arange(3).expand(1, -1)}
    torch.save(state, tmp_path / "old.bin", _use_new_zipfile_serialization=False)
    read = legacy_weights.read(tmp_path / "old.bin")
    assert {name: array.tolist() for name, array in read.items()} == {k: v.tolist() for k, v in state.items()}


def test_an_old_pytorch_file_cannot_run_code(folder, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "opened"), "w")

    (folder / "model.safetensors").unlink()
    parts = [0x1950A86A20F9469CFC6C, 1001, {}, {"weight": Trap()}, []]
    (folder / "pytorch_model.bin").write_bytes(b"".join(pickle.dumps(part, 2) for part in parts))
    with pytest.raises(KerasentiError, match="could run code"):
        Tensors([folder / "pytorch_model.bin"])
    assert not (tmp_path / "opened").exists()
