"""Swaps the tuned twins into a model."""

from typing import Any

from kerasenti.backend import Tensor, keras
from kerasenti.layers import stored
from kerasenti.layers.attention import AttentionPooling
from kerasenti.layers.convolution import ParallelConvolution
from kerasenti.layers.embedding import WordEmbedding
from kerasenti.layers.fast.attention import FastAttention, FastTransformerBlock
from kerasenti.layers.fast.convolution import FastConvolution, FastPooledConvolution, PortableConvolution
from kerasenti.layers.fast.dropout import FastFeatureDropout
from kerasenti.layers.fast.onnx_recurrent import OnnxRecurrent
from kerasenti.layers.fast.pooling import FastKMaxPooling, FlatKMaxPooling
from kerasenti.layers.fast.recurrent import FastRecurrent, is_standard_recurrent
from kerasenti.layers.fast.twin import ON_TENSORFLOW_CPU, Twin, TwinOnWords
from kerasenti.layers.graphs import fresh_inputs, has_graph, replay
from kerasenti.layers.pooling import KMaxPooling
from kerasenti.layers.transformer import TransformerBlock


def accelerated(model: keras.Model, precision: str = "float32") -> keras.Model:
    """A model that computes the same as `model`, from the same variables, with the tuned twins.

    Training either model trains both. Save `model`: the twins are not stored. A layer that has no twin, or
    has options that its twin lacks, stays as it is.

    Args:
        model: A Functional model. If it has nothing to swap, it is returned.
        precision: `float32`, or `bfloat16` for the large matrix products. Variables, sums and outputs stay
            float32.

    Example:
        network = build_slcabg(embedding)
        fast = accelerated(network)
        fast.compile("adam", "binary_crossentropy")
        fast.fit([token_ids, mask], labels)
        network.save("network.keras")
    """
    if precision not in ("float32", "bfloat16"):
        raise ValueError(f"precision must be float32 or bfloat16; received {precision!r}.")
    return _swapped(model, precision, for_onnx=False)


def accelerated_for_onnx(model: keras.Model) -> keras.Model:
    """Like `accelerated`, with only the twins that ONNX Runtime runs faster. It is only for export."""
    return _swapped(model, "float32", for_onnx=True)


def _swapped(model: keras.Model, precision: str, for_onnx: bool) -> keras.Model:
    if not has_graph(model):
        return model
    inputs = fresh_inputs(model)
    swap = _Swap(precision, for_onnx, [x for x in inputs if x.dtype == "bool"])
    fast = replay(model, inputs, swap)
    # A variable that was attached to the model by hand is not in its graph.
    complete = set(map(id, fast.variables)) >= set(map(id, model.weights))
    return fast if swap.made and complete else model


class _Swap:
    """Calls each layer of a graph, or else its twin."""

    def __init__(self, precision: str, for_onnx: bool, masks: list[Tensor]) -> None:
        self.precision, self.for_onnx = precision, for_onnx
        self.made: list[Any] = []
        self.padding_masks = {id(mask): mask for mask in masks}  # False only at the end of a row.
        self.embedded: dict[int, tuple[Tensor, WordEmbedding, Tensor]] = {}
        self.convolved: dict[int, tuple[Tensor, Any, Tensor, Tensor]] = {}

    def __call__(self, layer: Any, *args: Any, **kwargs: Any) -> Any:
        mask = kwargs.get("mask")
        if has_graph(layer) and self._gets_only_padding_masks(args, kwargs):
            inner = _swapped(layer, self.precision, self.for_onnx)
            if inner is not layer:
                self.made.append(inner)
            return inner(*args, **kwargs)
        if (
            len(args) == 1
            and kwargs.get("initial_state") is None
            and not kwargs.get("training")  # A builder may keep dropout on.
            and (twin := self._twin(layer, args[0], mask))
        ):
            outputs = self._call_twin(twin, layer, args[0], mask)
            if twin is FastConvolution and id(args[0]) not in self.embedded:
                self.convolved[id(outputs)] = outputs, layer, args[0], mask
            return outputs
        if ON_TENSORFLOW_CPU and _is_maximum_over_steps(layer) and args and id(args[0]) in self.convolved:
            return self._call_twin(FastPooledConvolution, *self.convolved[id(args[0])][1:])
        outputs = layer(*args, **kwargs)
        if type(layer) is WordEmbedding and _is_ordinary(layer) and args:
            self.embedded[id(outputs)] = outputs, layer, args[0]
        elif args and id(args[0]) in self.padding_masks and _takes_first_steps(layer, args):
            self.padding_masks[id(outputs)] = outputs
        return outputs

    def _gets_only_padding_masks(self, *arguments: Any) -> bool:
        masks = [x for x in keras.tree.flatten(arguments) if getattr(x, "dtype", None) == "bool"]
        return all(id(mask) in self.padding_masks for mask in masks)

    def _twin(self, layer: Any, inputs: Tensor, mask: Tensor) -> type[Twin] | None:
        """Types are matched exactly, since a subclass may compute something else."""
        if not _is_ordinary(layer):
            return None
        if type(layer) in (ParallelConvolution, stored.ParallelConvolution) and mask is not None:
            if self.for_onnx:
                return PortableConvolution if id(inputs) in self.embedded else None
            return FastConvolution
        if type(layer) is KMaxPooling:
            return FlatKMaxPooling if self.for_onnx else FastKMaxPooling
        if id(mask) in self.padding_masks and is_standard_recurrent(layer):
            if self.for_onnx:
                return OnnxRecurrent
            return FastRecurrent if ON_TENSORFLOW_CPU else None  # On a GPU, cuDNN is faster.
        if self.for_onnx:
            return None
        if type(layer) is keras.layers.SpatialDropout1D:
            return FastFeatureDropout
        if type(layer) is AttentionPooling:
            return FastAttention
        if type(layer) is TransformerBlock and mask is not None and self.precision != "float32":
            return FastTransformerBlock
        return None

    def _call_twin(self, kind: type[Twin], layer: Any, inputs: Tensor, mask: Tensor) -> Tensor:
        twin: Twin
        if issubclass(kind, TwinOnWords) and id(inputs) in self.embedded:
            _, embedding, inputs = self.embedded[id(inputs)]
            twin = kind(layer, self.precision, embedding)
        else:
            twin = kind(layer, self.precision)
        twin.name = f"fast_{layer.name}_{len(self.made)}"  # A layer that is called twice gets two twins.
        self.made.append(twin)
        return twin(inputs, mask=mask)


def _is_ordinary(layer: Any) -> bool:
    return (
        isinstance(layer, keras.layers.Layer)
        and layer.compute_dtype == "float32"
        and layer.activity_regularizer is None
    )


def _is_maximum_over_steps(layer: Any) -> bool:
    return (
        type(layer) is keras.layers.GlobalMaxPooling1D
        and _is_ordinary(layer)
        and layer.data_format == "channels_last"
        and not layer.keepdims
    )


def _takes_first_steps(operation: Any, args: tuple[Any, ...]) -> bool:
    """Whether the call is `mask[:, :k]`."""
    if type(operation).__name__ != "GetItem" or not isinstance(args[1], tuple | list) or len(args[1]) != 2:
        return False
    rows, steps = args[1]
    return all(isinstance(part, slice) and part.start is None and part.step is None for part in (rows, steps))
