"""Building an int8 ONNX graph from the weights of a BERT, RoBERTa, XLM-R or MPNet encoder.

Weights are stored in int8, with one scale for each output channel and for each row of the embedding table. The input
of a matrix product is quantised as it arrives, with one scale for the whole text, so the graph reads one text a call.

A few channels of those inputs are many times larger than the rest, in RoBERTa above all, and would leave the rest only
a few of the 256 levels. They are found by running a probe text, and multiplied in floating point, as in LLM.int8()
(Dettmers and others, 2022).
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wordprint.errors import SettingError
from wordprint.features.encoders.runtime import open_session

Config = Mapping[str, Any]
"""The contents of an encoder's `config.json`."""

PROBE_TEXT = (
    "Why do volcanoes erupt, and can anyone tell when they will? Our team lost the final on penalties (4-3)! "
    '"Simmer the onions in butter," she said, "until they are soft." i loved it, but the second half is far too slow.'
)

_FAMILIES = ("bert", "roberta", "xlm-roberta", "mpnet")
_ACTIVATIONS = {"gelu": "Gelu", "gelu_new": "FastGelu", "gelu_pytorch_tanh": "FastGelu", "relu": "Relu"}
_CONTRIB = "com.microsoft"
_CONTRIB_OPERATORS = {"DynamicQuantizeMatMul", "MultiHeadAttention", "Gelu", "FastGelu"}
_WORDS = "embeddings.word_embeddings.weight"
_ROWS_AT_ONCE = 256  # So that the rows being quantised stay in the CPU's cache.

# On sentences of sst2's training file, 16 channels take the cosine between roberta-base's centred vectors in int8 and
# in floating point from 0.94 to 0.996. They are set apart only where that makes the rest's steps this much finer.
_OUTLIERS, _LEAST_GAIN = 16, 2.0

# A layer's query, key, value and output projections, and the normalisation after them.
_BERT_ATTENTION = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
_MPNET_ATTENTION = ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")
_MPNET_BUCKETS, _MPNET_FARTHEST = 32, 128  # Fixed by the architecture, whatever the config says.


def unsupported(config: Config) -> str | None:
    """What keeps a graph from being built for this config, or None."""
    choices = {
        "model_type": (None, _FAMILIES),
        "hidden_act": ("gelu", tuple(_ACTIVATIONS)),
        "position_embedding_type": ("absolute", ("absolute",)),
        "is_decoder": (False, (False,)),
    }
    for key, (default, allowed) in choices.items():
        if config.get(key, default) not in allowed:
            return f"its {key} is {config.get(key)}, and wordprint can build only {', '.join(map(str, allowed))}"
    for key in ("hidden_size", "num_hidden_layers", "num_attention_heads", "max_position_embeddings"):
        if not isinstance(config.get(key), int) or config[key] < 1:
            return f"its config.json gives no {key}"
    return None


def _first_position(config: Config) -> int:
    """The families other than BERT count positions from just after their padding token's id."""
    return 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1


def most_tokens(config: Config) -> int:
    """The length of the longest text that the encoder has positions for."""
    return config["max_position_embeddings"] - _first_position(config)


def middle_layers(config: Config) -> tuple[int, ...]:
    """The layers at a half and at three quarters of the depth."""
    depth = config["num_hidden_layers"]
    return tuple(sorted({depth // 2, 3 * depth // 4}))


def _quantise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in int8, and the scale of each."""
    levels, scales = np.empty(matrix.shape, np.int8), np.empty(len(matrix), np.float32)
    for start in range(0, len(matrix), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        scales[rows] = np.maximum(np.abs(matrix[rows]).max(axis=1), 1e-12) / 127
        levels[rows] = np.rint(matrix[rows] / scales[rows, None])
    return levels, scales


def _mpnet_buckets(distances: np.ndarray) -> np.ndarray:
    """Each direction has half of the buckets: half of those for exact distances, and the rest on a log scale."""
    half, exact, size = _MPNET_BUCKETS // 2, _MPNET_BUCKETS // 4, np.abs(distances)
    far = exact + np.log2(np.maximum(size, exact) / exact) / np.log2(_MPNET_FARTHEST / exact) * exact
    return half * (distances > 0) + np.where(size < exact, size, np.minimum(far.astype(int), half - 1))


class _Builder:
    """The nodes of one graph. A value in it is known by its name, which each method returns."""

    def __init__(self, config: Config, weights: Mapping[str, np.ndarray], peaks: Mapping[str, np.ndarray]) -> None:
        """`peaks` has each matrix product's largest inputs by channel, or is empty for the graph that finds them."""
        from onnx import TensorProto, helper

        self.config, self.weights, self.peaks = config, weights, peaks
        self.mpnet = config["model_type"] == "mpnet"
        self.product_inputs: dict[str, str] = {}
        token_ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
        self.model = helper.make_model(
            helper.make_graph([], "encoder", [token_ids], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=8,
        )

    def weight(self, name: str) -> np.ndarray:
        if name not in self.weights:
            raise SettingError(f"The encoder's weights have no {name}.")
        return np.asarray(self.weights[name], np.float32)

    def node(self, operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """Add a node, whose inputs are names or constants. It gives one name, or a list if it has several outputs."""
        from onnx import helper

        graph, names = self.model.graph, []
        for value in inputs:
            if not isinstance(value, str):
                array, value = np.asarray(value), f"constant_{len(graph.initializer)}"
                kind = helper.np_dtype_to_tensor_dtype(array.dtype)
                graph.initializer.add(name=value, data_type=kind, dims=array.shape, raw_data=array.tobytes())
            names.append(value)
        results = [f"value_{len(graph.node)}_{place}" for place in range(outputs)]
        domain = _CONTRIB if operator in _CONTRIB_OPERATORS else ""
        graph.node.append(helper.make_node(operator, names, results, domain=domain, **attributes))
        return results if outputs > 1 else results[0]

    def linear(self, x: str, *names: str) -> str:
        """The linear layers with these names, with their outputs side by side."""
        matrix, bias = (np.concatenate([self.weight(f"{it}.{part}") for it in names]) for part in ("weight", "bias"))
        self.product_inputs[names[0]], exact = x, None
        peaks = self.peaks.get(names[0], np.zeros(0))
        ranked = np.argsort(-peaks, kind="stable")
        if len(ranked) > _OUTLIERS and peaks[ranked[0]] > _LEAST_GAIN * peaks[ranked[_OUTLIERS]]:
            outliers, mask = ranked[:_OUTLIERS], np.ones(len(ranked), np.float32)
            exact = self.node("MatMul", self.node("Gather", x, outliers, axis=-1), matrix[:, outliers].T)
            mask[outliers] = matrix[:, outliers] = 0
            x = self.node("Mul", x, mask)
        levels, scales = _quantise(matrix)
        product = self.node("DynamicQuantizeMatMul", x, levels.T, scales, np.zeros(len(scales), np.int8), bias)
        return self.node("Add", product, exact) if exact else product

    def add_and_normalise(self, x: str, other: str, name: str) -> str:
        # onnxruntime would fuse an Add into SkipLayerNormalization, which on a CPU takes three times as long as these.
        total, epsilon = self.node("Sum", x, other), float(self.config.get("layer_norm_eps", 1e-12))
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.node("LayerNormalization", total, scale, bias, epsilon=epsilon)

    def lookup(self, table: np.ndarray, rows: str) -> str:
        from onnx import TensorProto

        levels, scales = _quantise(table)
        found = self.node("Cast", self.node("Gather", levels, rows), to=TensorProto.FLOAT)
        return self.node("Mul", found, self.node("Gather", scales[:, None], rows))

    def relative_bias(self, positions: str) -> str:
        """What MPNet adds to the attention scores of every layer, by the distance from the query to the key."""
        longest = most_tokens(self.config)
        table = self.weight("encoder.relative_attention_bias.weight")[_mpnet_buckets(np.arange(-longest, longest))]
        distances = self.node("Sub", positions, self.node("Unsqueeze", positions, np.ones(1, np.int64)))
        return self.node("Gather", table.T[None], self.node("Add", distances, np.int64(longest)), axis=2)

    def layer(self, x: str, name: str, attention_bias: str) -> str:
        parts = _MPNET_ATTENTION if self.mpnet else _BERT_ATTENTION
        *projections, output, norm = (f"{name}.attention.{part}" for part in parts)
        query, key, value = self.node("Split", self.linear(x, *projections), outputs=3, axis=-1)
        heads = self.config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", query, key, value, "", "", attention_bias, num_heads=heads)
        x = self.add_and_normalise(x, self.linear(attended, output), norm)
        activation = _ACTIVATIONS[self.config.get("hidden_act", "gelu")]
        hidden = self.node(activation, self.linear(x, f"{name}.intermediate.dense"))
        return self.add_and_normalise(x, self.linear(hidden, f"{name}.output.dense"), f"{name}.output.LayerNorm")

    def hidden_states(self, words: np.ndarray, depth: int) -> list[str]:
        """The embeddings, from this table of words, and then the output of each layer."""
        length = self.node("Size", "input_ids")
        positions = self.node("Range", np.int64(0), length, np.int64(1))
        table = self.weight("embeddings.position_embeddings.weight")[_first_position(self.config) :]
        if not self.mpnet:  # A single text is all of the first token type.
            table = table + self.weight("embeddings.token_type_embeddings.weight")[0]
        placed = self.node("Gather", table, positions)
        states = [self.add_and_normalise(self.lookup(words, "input_ids"), placed, "embeddings.LayerNorm")]
        attention_bias = self.relative_bias(positions) if self.mpnet else ""
        for number in range(depth):
            states.append(self.layer(states[-1], f"encoder.layer.{number}", attention_bias))
        return states

    def serialise(self, outputs: Mapping[str, str]) -> bytes:
        from onnx import TensorProto, helper

        for name, value in outputs.items():
            self.model.graph.node.append(helper.make_node("Identity", [value], [name]))
            self.model.graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return self.model.SerializeToString()


def _plain_name(name: str, family: str) -> str:
    """Without the prefix that a model with a head adds, and with today's names for the first BERTs' norms."""
    name = name.removeprefix(f"{family.removeprefix('xlm-')}.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


def _peaks(
    config: Config, weights: Mapping[str, np.ndarray], probe: Sequence[int], depth: int
) -> dict[str, np.ndarray]:
    """For each matrix product, the largest size that each channel of its input takes on the probe."""
    builder = _Builder(config, weights, {})
    words = builder.weight(_WORDS)
    try:
        last = builder.hidden_states(words[list(probe)], depth)[-1]  # The probe's rows stand in for the whole table.
        session = open_session(builder.serialise({"last": last} | builder.product_inputs))
        _, *found = session.run(None, {"input_ids": np.arange(len(probe), dtype=np.int64)[None]})
    except Exception as error:  # NumPy and onnxruntime both find shapes that differ, and their errors share no base.
        raise SettingError(
            f"The encoder's weights, config.json and tokenizer.json do not belong together. {error.__cause__ or error}"
        ) from error
    return {name: np.abs(x[0]).max(axis=0) for name, x in zip(builder.product_inputs, found, strict=True)}


def build_graph(
    config: Config, weights: Mapping[str, np.ndarray], probe: Sequence[int], layers: Sequence[int]
) -> bytes:
    """A whole ONNX file. Its input is `input_ids`, of shape (1, tokens), and its outputs are (1, tokens, width).

    Args:
        config: The encoder's `config.json`.
        weights: Arrays by the names that transformers gives them, as in a state dict. Those of a head are ignored.
        probe: The token ids of an ordinary text, such as `PROBE_TEXT`, which is run to find the outlying channels.
        layers: The layers to give as outputs, in this order and named `layer_N`. Layer 0 is the embeddings. The graph
            stops at the deepest.
    """
    if problem := unsupported(config):
        raise SettingError(f"The encoder cannot be used: {problem}.")
    weights = {_plain_name(name, config["model_type"]): array for name, array in weights.items()}
    builder = _Builder(config, weights, _peaks(config, weights, probe[: most_tokens(config)], max(layers)))
    states = builder.hidden_states(builder.weight(_WORDS), max(layers))
    return builder.serialise({f"layer_{number}": states[number] for number in layers})
