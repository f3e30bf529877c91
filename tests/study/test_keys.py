"""A stored run is used again only while nothing that decides it has changed."""

import importlib
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from kerasenti.study.run.keys import Keys
from kerasenti.study.spec.configuration import Configuration
from kerasenti.training import models


def key(**given):
    return Keys().of(Configuration.of(given))


def builder(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["build"]


def test_editing_a_builder_or_what_it_calls_changes_the_key():
    source = """
SIZE = 3
class Own:
    def call(self): return 1
    @property
    def width(self): return 6
def block(): return SIZE, Own
def build(embedding, n, depth=2): return block() * 7
"""
    edits = [("3", "4"), ("return 1", "return 0"), ("6", "9"), ("=2", "=5"), ("* 7", "* 8"), ("* 7", "+ 7")]
    assert key(model=builder(source)) == key(model=builder(f"# A comment\n{source}\ndef other(): pass"))
    sources = [source, *(source.replace(*edit) for edit in edits)]
    assert len({key(model=builder(each)) for each in sources}) == len(sources)


@pytest.mark.parametrize(
    "source",
    [
        "import own_nets\ndef build(embedding, n): return own_nets.parts.block()",
        "from own_nets.parts import block\ndef build(embedding, n): return block()",
        "def build(embedding, n):\n from own_nets.parts import block\n return block()",
        "import own_front\ndef build(embedding, n): return own_front.block()",
    ],
)
def test_an_edit_in_a_submodule_of_the_users_package_changes_the_key(source, tmp_path, monkeypatch):
    (tmp_path / "own_nets").mkdir()
    (tmp_path / "own_nets" / "__init__.py").write_text("from . import parts")
    (tmp_path / "own_front.py").write_text("from own_nets.parts import block")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def key_with(width):
        (tmp_path / "own_nets" / "parts.py").write_text(f"def block(): return {width}")
        importlib.invalidate_caches()
        try:
            return key(model=builder(source))
        finally:
            for name in [name for name in sys.modules if name.startswith(("own_nets", "own_front"))]:
                del sys.modules[name]

    assert key_with(8) == key_with(8) != key_with(16)


@pytest.mark.parametrize("given", [{"model": "bert-bigru"}, {"model": "accurate"}, {"embedding": "bert"}])
def test_other_bert_weights_under_the_same_name_change_the_key(given, tiny_bert, tmp_path, monkeypatch):
    monkeypatch.setenv("KERASENTI_MIRROR", str(tmp_path))
    weights = shutil.copytree(tiny_bert, tmp_path / "huggingface" / "org" / "tiny") / "model.safetensors"
    before = key(bert="org/tiny", **given)
    assert before == key(bert=tiny_bert, **given)
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    assert key(bert="org/tiny", **given) != before


def test_a_new_default_of_a_blends_member_changes_the_key(monkeypatch):
    before = key(model="fast")
    settings = models.find(models.find("fast").members[0].model).settings
    monkeypatch.setitem(settings, "units", replace(settings["units"], default=7))
    assert key(model="fast") != before


def test_keras_objects_have_readable_labels_and_the_same_keys_in_every_process():
    code = """
from kerasenti.backend import keras
from kerasenti.study.run.keys import Keys
from kerasenti.study.spec.design import Design

def design():
    sweep = {
        "optimizer": [keras.optimizers.SGD(0.1), keras.optimizers.SGD(0.1, momentum=0.9)],
        "loss": [keras.losses.CategoricalFocalCrossentropy(gamma=gamma) for gamma in (1.0, 3.0)],
        "schedule": [keras.optimizers.schedules.CosineDecay(0.01, steps) for steps in (10, 20)],
        "callbacks": [[keras.callbacks.EarlyStopping(patience=patience)] for patience in (1, 2)],
    }
    return Design({}, sweep, {})

keys = [Keys().of(each) for each in design().configurations]
labels = design().labels
"""
    here = {}
    exec(code, here)
    assert here["labels"][1] == "optimizer=SGD(learning_rate=0.1, momentum=0.9)"
    assert here["labels"][-1] == "callbacks=EarlyStopping(patience=2)"
    assert len(set(here["keys"])) == 8
    elsewhere = subprocess.run(
        [sys.executable, "-c", f"{code}\nprint(*keys)"], capture_output=True, text=True
    )
    assert elsewhere.stdout.split() == here["keys"]
