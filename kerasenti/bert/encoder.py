"""BERT as a Keras encoder, filled from a Hugging Face checkpoint."""

from collections.abc import Iterator, Sequence
from typing import Any

from kerasenti.backend import keras, seeded
from kerasenti.bert.hub import Pretrained
from kerasenti.bert.weights import Tensors
from kerasenti.layers import BertEmbedding, TransformerBlock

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


def fill(layer: keras.layers.Layer, tensors: Tensors, name: str) -> None:
    """Set the weights of a Dense or LayerNormalization layer. PyTorch stores a kernel transposed."""
    weight, bias = layer.weights
    weight.assign(tensors.floats(f"{name}.weight", tuple(weight.shape)[::-1]).T)
    bias.assign(tensors.floats(f"{name}.bias", bias.shape))


def layer_norm_epsilon(config: Any) -> float:
    # DistilBERT has no such option.
    return 1e-12 if config.model_type == "distilbert" else config.layer_norm_eps


def block_parts(pretrained: Pretrained, block: TransformerBlock, number: int) -> Iterator[tuple[Any, str]]:
    """Each stock layer inside block `number`, with its name in the checkpoint."""
    names = _DISTILBERT_BLOCK if pretrained.config.model_type == "distilbert" else _BERT_BLOCK
    return ((getattr(block, part), name.format(number)) for part, name in names.items())


def load_embedding(pretrained: Pretrained) -> BertEmbedding:
    config, tensors = pretrained.config, pretrained.tensors()
    layer = BertEmbedding(
        config.vocab_size,
        config.hidden_size,
        config.max_position_embeddings,
        pretrained.position_offset,
        layer_norm_epsilon(config),
        name="bert_embedding",
    )
    layer.tokens.assign(tensors.floats("embeddings.word_embeddings.weight", layer.tokens.shape))
    layer.positions.assign(tensors.floats("embeddings.position_embeddings.weight", layer.positions.shape))
    if config.model_type != "distilbert":
        shape = (config.type_vocab_size, config.hidden_size)
        layer.segment.assign(tensors.floats("embeddings.token_type_embeddings.weight", shape)[0])
    fill(layer.norm, tensors, "embeddings.LayerNorm")
    return layer


def load_blocks(pretrained: Pretrained, numbers: range) -> list[TransformerBlock]:
    config, tensors = pretrained.config, pretrained.tensors()
    if config.model_type == "distilbert":
        inner_width = config.hidden_dim
        dropout, attention_dropout = config.dropout, config.attention_dropout
    else:
        inner_width = config.intermediate_size
        dropout, attention_dropout = config.hidden_dropout_prob, config.attention_probs_dropout_prob
    blocks = []
    for number in numbers:
        block = TransformerBlock(
            config.hidden_size,
            config.num_attention_heads,
            inner_width,
            layer_norm_epsilon(config),
            dropout=dropout,
            attention_dropout=attention_dropout,
            name=f"bert_block_{number}",
        )
        for layer, name in block_parts(pretrained, block, number):
            fill(layer, tensors, name)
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
    with seeded(0):  # Making a Keras layer draws from the caller's `random`.
        return stack(load_embedding(pretrained), load_blocks(pretrained, numbers), "bert")
