"""BERT as a Keras encoder, filled from a Hugging Face `model.safetensors`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from kerasenti.backend import keras
from kerasenti.bert.hub import WEIGHTS, Pretrained
from kerasenti.layers import BertEmbedding, TransformerBlock
from kerasenti.support.errors import KerasentiError

_BERT_BLOCK = {
    "query": "encoder.layer.{}.attention.self.query",
    "key": "encoder.layer.{}.attention.self.key",
    "value": "encoder.layer.{}.attention.self.value",
    "mix": "encoder.layer.{}.attention.output.dense",
    "mix_norm": "encoder.layer.{}.attention.output.LayerNorm",
    "expand": "encoder.layer.{}.intermediate.dense",
    "contract": "encoder.layer.{}.output.dense",
    "contract_norm": "encoder.layer.{}.output.LayerNorm",
}
_DISTILBERT_BLOCK = {
    "query": "transformer.layer.{}.attention.q_lin",
    "key": "transformer.layer.{}.attention.k_lin",
    "value": "transformer.layer.{}.attention.v_lin",
    "mix": "transformer.layer.{}.attention.out_lin",
    "mix_norm": "transformer.layer.{}.sa_layer_norm",
    "expand": "transformer.layer.{}.ffn.lin1",
    "contract": "transformer.layer.{}.ffn.lin2",
    "contract_norm": "transformer.layer.{}.output_layer_norm",
}


class Tensors:
    """A checkpoint's tensors by name, less the model's prefix, and with gamma/beta read as weight/bias."""

    def __init__(self, pretrained: Pretrained) -> None:
        self._path = pretrained.folder / WEIGHTS
        try:
            self._file = safe_open(self._path, framework="numpy")
        except SafetensorError as error:
            raise KerasentiError(f"{self._path} is damaged ({error}). Download it again.") from error
        stored = self._file.keys()
        self.stored_names = {
            re.sub(r"^(bert|distilbert|roberta)\.", "", name)
            .replace(".gamma", ".weight")
            .replace(".beta", ".bias"): name
            for name in stored
        }

    def __contains__(self, name: str) -> bool:
        return name in self.stored_names

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self:
            raise KerasentiError(f"{self._path} has no tensor {name}. Choose another model.")
        return self._file.get_tensor(self.stored_names[name]).astype(np.float32, copy=False)

    def fill(self, layer: keras.layers.Layer, name: str) -> None:
        """Set a Dense or LayerNormalization layer. PyTorch stores a kernel transposed."""
        layer.set_weights([self[f"{name}.weight"].T, self[f"{name}.bias"]])


def block_parts(pretrained: Pretrained, block: TransformerBlock, number: int) -> Iterator[tuple[Any, str]]:
    """Each stock layer inside block `number`, with its name in the checkpoint."""
    names = _DISTILBERT_BLOCK if pretrained.config.model_type == "distilbert" else _BERT_BLOCK
    return ((getattr(block, part), name.format(number)) for part, name in names.items())


def load_embedding(pretrained: Pretrained) -> BertEmbedding:
    config, tensors = pretrained.config, Tensors(pretrained)
    layer = BertEmbedding(
        config.vocab_size,
        config.hidden_size,
        config.max_position_embeddings,
        pretrained.position_offset,
        getattr(config, "layer_norm_eps", 1e-12),
        name="bert_embedding",
    )
    layer.tokens.assign(tensors["embeddings.word_embeddings.weight"])
    layer.positions.assign(tensors["embeddings.position_embeddings.weight"])
    if (segments := "embeddings.token_type_embeddings.weight") in tensors:
        layer.segment.assign(tensors[segments][0])
    tensors.fill(layer.norm, "embeddings.LayerNorm")
    return layer


def load_blocks(pretrained: Pretrained, numbers: range) -> list[TransformerBlock]:
    config, tensors = pretrained.config, Tensors(pretrained)
    blocks = []
    for number in numbers:
        block = TransformerBlock(
            config.hidden_size,
            config.num_attention_heads,
            getattr(config, "intermediate_size", None) or config.hidden_dim,
            getattr(config, "layer_norm_eps", 1e-12),
            name=f"bert_block_{number}",
        )
        for layer, name in block_parts(pretrained, block, number):
            tensors.fill(layer, name)
        blocks.append(block)
    return blocks


def stack(first: BertEmbedding | int, blocks: Sequence[TransformerBlock], name: str) -> keras.Model:
    """`blocks` as a model, on token ids after an embedding, or on states of the width `first`."""
    mask = keras.Input((None,), dtype="bool", name="padding_mask")
    if isinstance(first, int):
        inputs = keras.Input((None, first), name="states")
        x = keras.layers.Identity(name="frozen_states")(inputs)
    else:
        inputs = keras.Input((None,), dtype="int32", name="token_ids")
        x = first(inputs)
    for block in blocks:
        x = block(x, mask=mask)
    if not blocks:  # A Functional model must use each of its inputs.
        x = keras.ops.where(keras.ops.expand_dims(mask, -1), x, 0.0)
    return keras.Model([inputs, mask], x, name=name)


def load_encoder(pretrained: Pretrained | str, layers: int | None = None) -> keras.Model:
    """A model from `[token_ids, padding_mask]` to the states after `layers` layers, or after all."""
    if isinstance(pretrained, str):
        pretrained = Pretrained.find(pretrained)
    numbers = range(pretrained.config.num_hidden_layers if layers is None else layers)
    return stack(load_embedding(pretrained), load_blocks(pretrained, numbers), "bert")
