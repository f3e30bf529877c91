import subprocess
import sys
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

from kerasenti import KerasentiError
from kerasenti.settings.showing import shown
from kerasenti.training.models import find, model_names
from kerasenti.training.sources import Source, sources


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("slcabg", {"dropuot": 0.2}, "Did you mean 'dropout'"),
        ("slcabg", {"dropout": 1.5}, "from 0 to 0.99; received 1.5"),
        ("slcabg", {"dropout": "nan"}, "from 0 to 0.99"),
        ("slcabg", {"epochs": True}, "whole number"),
        ("slcabg", {"epochs": 2.5}, "whole number"),
        ("slcabg", {"epochs": 10**5000}, "a huge number"),
        ("slcabg", {"pooling": "kmx"}, "Did you mean 'kmax'"),
        ("slcabg", {"lexicon": "duitr"}, "Did you mean 'dutir'"),
        ("slcabg", {"max_length": "average"}, "mean or max"),
        ("svm", {"C": float("inf")}, "C must be"),
        ("svm", {"dropout": 0.2}, "svm has no setting 'dropout'"),
        ("slcbag", {}, "Did you mean 'slcabg'"),
        ("svm", {"vocab_size": 500}, "no effect unless features is word-tfidf"),
        ("svm", {"embedding_dim": 50}, "no effect unless features is vectors"),
        ("svm", {"features": "vectors", "ngrams": 2}, "ngrams has no effect"),
        ("slcabg", {"pooling": "window", "k": 3}, "no effect unless pooling is kmax"),
        ("slcabg", {"attention": False, "attention_units": 3}, "unless attention is true"),
        ("cnn", {"validation": 0, "patience": 3}, "no effect unless validation is set"),
        ("cnn", {"embedding": "bert", "embedding_dim": 3}, "embedding_dim has no effect"),
        ("cnn", {"own_text": False}, "no effect unless unlabelled is set"),
    ],
)
def test_a_bad_setting_is_refused_with_its_remedy(model, settings, message):
    with pytest.raises(KerasentiError, match=message):
        find(model).resolve(settings)


def test_settings_as_people_type_them():
    typed = {
        "dropout": ".5",
        "widths": "2, 3",
        "learning_rate": "1e-3",
        "lexicon": "None",
        "punctuation": "False",
        "vocab_size": "5,000",
        "epochs": np.int64(3),
    }
    settings = find("SLCABG").resolve(typed)
    assert [settings[name] for name in typed] == [0.5, [2, 3], 0.001, "none", False, 5000, 3]
    assert find("cnn").resolve({"widths": 3})["widths"] == [3]
    assert not find("slcabg").resolve({"embedding": "bert"})["train_embedding"]


@pytest.mark.parametrize("name", model_names())
def test_every_default_is_described_and_reads_back_as_it_is_shown(name):
    model = find(name)
    values = model.resolve({})
    assert model.resolve({key: shown(value) for key, value in values.items()}) == values
    assert all(setting.meaning and setting.legal for setting in model.settings.values())


@given(
    st.sampled_from(list(find("slcabg").settings)),
    st.text(max_size=8) | st.integers() | st.floats() | st.booleans() | st.none() | st.lists(st.integers()),
)
def test_any_value_is_either_refused_clearly_or_stays_as_it_was_checked(name, value):
    setting = find("slcabg").settings[name]
    try:
        checked = setting.check(value)
    except KerasentiError as error:
        assert name in str(error)
    else:
        assert setting.check(checked) == checked


def test_a_builders_signature_is_its_settings():
    def build(
        embedding, num_classes, hidden=8, rate: Annotated[float, Field(le=1)] = 0.1, gate=True, epochs=2
    ):
        raise NotImplementedError

    values = find(build).resolve({"hidden": "64", "gate": "false"})
    assert [values[name] for name in ("hidden", "rate", "gate", "epochs")] == [64, 0.1, False, 2]
    with pytest.raises(KerasentiError, match="rate must be a number"):
        find(build).resolve({"rate": 2})


def test_a_setting_goes_only_where_it_has_an_effect():
    given = {"vocab_size": 9, "dropout": 0.2, "C": 2}
    assert find("svm").applicable(given) == {"C": 2}
    assert find("nb").applicable(given) == {"vocab_size": 9}


def test_sources_are_those_that_training_reads(tmp_path):
    def named(model, **settings):
        return sources(find(model), find(model).resolve(settings))

    (vectors := tmp_path / "vectors.txt").touch()
    assert named("slcabg") == named("fast") == []
    assert named("cnn", embedding=vectors, lexicon="dutir") == [
        Source("lexicon", "dutir"),
        Source("embedding", str(vectors)),
    ]
    assert [each.setting for each in named("accurate") + named("fast", embedding="bert")] == ["bert", "bert"]


def test_reading_every_models_settings_does_not_import_keras():
    code = (
        "import sys; from kerasenti.training.models import find, model_names; "
        "[find(name).resolve({}) for name in model_names()]; print('keras' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize(("given", "decay"), [({}, 0.004), ({"weight_decay": 0}, 0)])
def test_adamw_decays_by_default_and_zero_means_zero(given, decay):
    assert find("cnn").resolve({"optimizer": "adamw", **given})["weight_decay"] == decay
