import numpy as np
import pytest

import kerasenti.backend  # noqa: F401
from kerasenti import KerasentiError
from kerasenti.plotting.diagram import draw_network


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def test_branches_and_a_shared_layer_are_drawn_with_their_shapes(tmp_path):
    import keras

    ids = keras.Input((7,), dtype="int32", name="ids")
    vectors, shared = keras.layers.Embedding(10, 4, mask_zero=True)(ids), keras.layers.Dense(4, name="shared")
    model = keras.Model(ids, keras.layers.GRU(3)(vectors + shared(shared(vectors))))
    shown = texts(draw_network(model, tmp_path / "network.png", language="zh"))
    assert shown[:4] == ["输入: ids", "(None, 7)", "Embedding", "(None, 7, 4)，参数量 40"]
    assert shown.count("Dense: shared") == 2
    assert shown[-2] == "GRU"
    assert (tmp_path / "network.png").stat().st_size > 1000


def test_a_subclassed_model_is_drawn_once_it_has_been_called():
    import keras

    class Mine(keras.Model):
        def __init__(self):
            super().__init__()
            self.dense = keras.layers.Dense(2)

        def call(self, x):
            return self.dense(x)

    model = Mine()
    with pytest.raises(KerasentiError, match="Call it on data first"):
        draw_network(model)
    model(np.ones((1, 3)))
    assert texts(draw_network(model))[-1] == "(None, 2), 8 parameters"
    with pytest.raises(KerasentiError, match=r"Only a keras\.Model"):
        draw_network("svm")
