"""BERT with its own masked-word head and a new head for the masked word's sentiment."""

import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from kerasenti.backend import Tensor, keras, ops
from kerasenti.bert.encoder import block_parts, fill, layer_norm_epsilon, load_blocks, load_embedding
from kerasenti.bert.hub import Pretrained
from kerasenti.bert.weights import SAFETENSORS
from kerasenti.support.errors import KerasentiError

# The names of the prediction head's dense layer, norm and output bias in each family's checkpoints.
_HEADS = (
    ("cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm", "cls.predictions.bias"),
    ("vocab_transform", "vocab_layer_norm", "vocab_projector.bias"),
    ("lm_head.dense", "lm_head.layer_norm", "lm_head.bias"),
)
# PyTorch's own files hold the output bias twice.
_BIAS_COPIES = {"cls.predictions.decoder.bias", "lm_head.decoder.bias"}


class MaskedLosses(keras.layers.Layer):
    """Each masked piece's two cross-entropies, `(batch, masked, 2)`: the piece itself, and its sentiment.

    `answers` holds each one's place, id and sentiment. Only those places are projected onto the
    vocabulary, through the token vectors, to which the output layer is tied.
    """

    def __init__(self, tokens: Tensor, epsilon: float) -> None:
        super().__init__(name="masked_losses")
        vocab_size, width = tokens.shape
        self._tokens = lambda: tokens  # Not an attribute, or Keras would count the table twice.
        self.transform = keras.layers.Dense(width)
        self.norm = keras.layers.LayerNormalization(epsilon=epsilon)
        self.sentiment = keras.layers.Dense(3, kernel_initializer="zeros")
        self.bias = self.add_weight(shape=(vocab_size,), initializer="zeros")
        for layer in (self.transform, self.norm, self.sentiment):
            layer.build((None, width))
        self.built = True

    def call(self, states: Tensor, answers: Tensor) -> Tensor:
        batch, steps, width = ops.shape(states)
        places, ids, sentiments = ops.unstack(answers, axis=-1)
        places = ops.reshape(places + ops.arange(batch, dtype="int32")[:, None] * steps, (-1,))
        x = ops.take(ops.reshape(states, (-1, width)), places, axis=0)
        transformed = self.norm(ops.gelu(self.transform(x), approximate=False))
        logits = ops.einsum("nd,vd->nv", transformed, self._tokens()) + self.bias
        losses = [
            ops.sparse_categorical_crossentropy(ops.reshape(truth, (-1,)), scores, from_logits=True)
            for truth, scores in ((ids, logits), (sentiments, self.sentiment(x)))
        ]
        return ops.reshape(ops.stack(losses, axis=-1), (batch, -1, 2))

    def compute_output_spec(self, states: Tensor, answers: Tensor) -> Tensor:
        return keras.KerasTensor((*answers.shape[:2], 2), self.compute_dtype)


class MaskedModel:
    """`network` maps `[token_ids, padding_mask, answers]` to losses.

    Only the `tuned` layers and the heads learn.
    """

    def __init__(self, pretrained: Pretrained, tuned: range) -> None:
        self._pretrained, self._tensors = pretrained, pretrained.tensors()
        names = next((names for names in _HEADS if f"{names[0]}.weight" in self._tensors), None)
        if names is None:
            raise KerasentiError(
                f"{pretrained.folder} has no masked-word head. Choose a model saved with its own."
            )
        if not pretrained.config.tie_word_embeddings:
            raise KerasentiError(
                f"{pretrained.folder} sets tie_word_embeddings to false, which pretraining does not support. "
                "Choose a model whose output layer shares the token vectors."
            )
        if pretrained.tokenizer.mask_token_id is None:
            raise KerasentiError(
                f"The tokenizer of {pretrained.folder} has no mask token. Choose another model."
            )
        embedding = load_embedding(pretrained)
        embedding.trainable = False
        blocks = load_blocks(pretrained, range(pretrained.config.num_hidden_layers))
        self.head = MaskedLosses(embedding.tokens, layer_norm_epsilon(pretrained.config))
        dense_name, norm_name, self._bias_name = names
        self._head_layers = [(self.head.transform, dense_name), (self.head.norm, norm_name)]
        for layer, name in self._head_layers:
            fill(layer, self._tensors, name)
        self.head.bias.assign(self._tensors.floats(self._bias_name, self.head.bias.shape))
        self._tuned = {number: blocks[number] for number in tuned}

        token_ids = keras.Input((None,), dtype="int32", name="token_ids")
        mask = keras.Input((None,), dtype="bool", name="padding_mask")
        answers = keras.Input((None, 3), dtype="int32", name="answers")
        x = embedding(token_ids)
        for number, block in enumerate(blocks):
            block.trainable = number in tuned
            x = block(x, mask=mask) if block.trainable else ops.stop_gradient(block(x, mask=mask))
        self.network = keras.Model([token_ids, mask, answers], self.head(x, answers), name="sentiment_bert")

    def save(self, folder: Path) -> None:
        """Write the checkpoint in Hugging Face's layout, under the tensors' original names."""
        tensors = {name: self._tensors[name] for name in self._tensors.stored_names}
        trained = list(self._head_layers)
        for number, block in self._tuned.items():
            trained += block_parts(self._pretrained, block, number)
        for layer, name in trained:
            weight, bias = layer.get_weights()
            tensors[f"{name}.weight"], tensors[f"{name}.bias"] = np.ascontiguousarray(weight.T), bias
        tensors[self._bias_name] = np.asarray(self.head.bias.value)
        for copy in _BIAS_COPIES & tensors.keys():
            tensors[copy] = tensors[self._bias_name]
        renamed = {self._tensors.stored_names[name]: value for name, value in tensors.items()}
        save_file(renamed, folder / SAFETENSORS, metadata={"format": "pt"})
        for file in self._pretrained.small_files:
            shutil.copyfile(file, folder / file.name)
