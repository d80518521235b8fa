"""Graphs built from safetensors weights, against a plain NumPy twin. test_with_torch.py checks transformers itself."""

import math
import pickle
from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest
from scipy.special import ndtr, softmax

import wordprint
from wordprint.errors import SettingError
from wordprint.features.encoders.block import Encoder, EncoderBlock
from wordprint.features.encoders.graph import build_graph
from wordprint.features.encoders.runtime import open_session
from wordprint.sklearn import WordprintVectorizer


def bucket(distance):
    size = abs(distance)
    return 16 * (distance > 0) + (size if size < 8 else min(15, 8 + int(2 * math.log2(size / 8))))


def twin(tiny, ids):
    """The hidden states of every layer, in double precision."""
    family, heads, count = tiny.config["model_type"], tiny.config["num_attention_heads"], len(ids)
    w = {name: array.astype(float) for name, array in tiny.weights.items()}

    def linear(x, name):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * w[f"{name}.weight"] + w[f"{name}.bias"]

    x = w["embeddings.word_embeddings.weight"][ids]
    x += w["embeddings.position_embeddings.weight"][np.arange(count) + (0 if family == "bert" else 2)]
    if family == "mpnet":
        names = "attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"
        buckets = np.array([[bucket(key - query) for key in range(count)] for query in range(count)])
        bias = w["encoder.relative_attention_bias.weight"].T[:, buckets]
    else:
        names, bias = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"), 0
        x += w["embeddings.token_type_embeddings.weight"][0]
    states = [norm(x, "embeddings.LayerNorm")]
    for layer in (f"encoder.layer.{number}" for number in range(tiny.config["num_hidden_layers"])):
        x, (*projections, output, after) = states[-1], [f"{layer}.attention.{name}" for name in names]
        q, k, v = (linear(x, name).reshape(count, heads, -1).swapaxes(0, 1) for name in projections)
        attended = softmax(q @ k.mT / np.sqrt(q.shape[2]) + bias, axis=2) @ v
        x = norm(x + linear(attended.swapaxes(0, 1).reshape(count, -1), output), after)
        hidden = linear(x, f"{layer}.intermediate.dense")
        states.append(norm(x + linear(hidden * ndtr(hidden), f"{layer}.output.dense"), f"{layer}.output.LayerNorm"))
    return states


def run(tiny, ids, layers):
    graph = build_graph(tiny.config, tiny.weights, tiny.token_ids(tiny.text(30, seed=1)), layers)
    return [states[0] for states in open_session(graph).run(None, {"input_ids": np.array([ids])})]


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "mpnet"])
def test_each_layer_is_the_twins(tiny_encoder, family):
    tiny = tiny_encoder(family)
    for length in (0, 5, 158):
        ids = tiny.token_ids(tiny.text(length))
        np.testing.assert_allclose(run(tiny, ids, range(5)), twin(tiny, ids), atol=0.1)


def test_outlying_channels_do_not_blur_the_others(tiny_encoder):
    tiny = tiny_encoder("roberta")
    tiny.weights["embeddings.LayerNorm.weight"][3] *= 200
    for name in ("query", "key", "value"):
        tiny.weights[f"encoder.layer.0.attention.self.{name}.weight"][:, 3] /= 200
    tiny.weights["encoder.layer.0.attention.output.LayerNorm.weight"][3] = 0
    tiny.weights["encoder.layer.0.attention.output.LayerNorm.weight"] *= 30
    ids = tiny.token_ids(tiny.text(20))
    assert np.abs(run(tiny, ids, [1])[0] - twin(tiny, ids)[1]).mean() < 0.02


def test_a_graph_stops_at_the_deepest_layer_and_holds_a_byte_a_weight(tiny_encoder):
    tiny = tiny_encoder()
    shallow = {name: array for name, array in tiny.weights.items() if not name.startswith("encoder.layer.3")}
    shallow["embeddings.word_embeddings.weight"] = np.tile(shallow["embeddings.word_embeddings.weight"], (1000, 1))
    assert len(build_graph(tiny.config, shallow, [0, 2], [3])) < 1.2 * sum(array.size for array in shallow.values())
    with pytest.raises(SettingError, match=r"have no encoder\.layer\.3"):
        build_graph(tiny.config, shallow, [0, 2], [4])


@pytest.mark.parametrize("precision", [np.float16, ml_dtypes.bfloat16])
def test_weights_may_have_a_head_old_names_and_half_precision(tiny_encoder, precision):
    tiny = tiny_encoder()
    renamed = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): array.astype(precision)
        for name, array in tiny.weights.items()
    }
    tiny.write({"model.safetensors": renamed | {"cls.predictions.bias": np.zeros(3)}})
    encoder, ids = Encoder(str(tiny.folder)).load(), tiny.token_ids("a b c")
    states = twin(tiny, ids)
    np.testing.assert_allclose(encoder.encode(ids), [states[layer].mean(axis=0) for layer in (4, 2, 3)], atol=0.05)


def test_a_texts_vector_does_not_depend_on_its_neighbours(tiny_encoder):
    tiny = tiny_encoder()
    encoder, texts = Encoder(str(tiny.folder)).load(), ["", *(tiny.text(length, length) for length in (3, 3, 40, 900))]
    assert (encoder.vectors(texts) == np.concatenate([encoder.vectors([text]) for text in texts])).all()


def test_one_graph_serves_the_last_and_the_middle_layers(tiny_encoder, tmp_path):
    tiny = tiny_encoder()
    (tmp_path / "recipe.toml").write_text(f"""
        features.last = {{kind = "encoder", model = '{tiny.folder}'}}
        features.middle = {{kind = "encoder", model = '{tiny.folder}', layers = "middle"}}
        learners.both = {{kind = "ridge", features = ["last", "middle"]}}
    """)
    texts = [tiny.text(8, row, ("abcdef", "uvwxyz")[row % 2]) for row in range(80)]
    labels = ["early", "late"] * 40
    model = wordprint.train(texts[:60], labels[:60], recipe=tmp_path / "recipe.toml")
    model.save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes().count(Encoder(str(tiny.folder)).load().graph.tobytes()) == 1
    assert model.evaluate(texts[60:], labels[60:]).accuracy == 1
    for copy in (wordprint.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert (copy.predict(texts).probabilities == model.predict(texts).probabilities).all()


def test_middle_layers_are_centred_and_then_scaled(tiny_encoder):
    tiny = tiny_encoder()
    texts = [tiny.text(6, seed) for seed in range(20)]
    block = EncoderBlock(model=str(tiny.folder), layers="middle")
    vectorizer = WordprintVectorizer(replace(wordprint.load_recipe("fast"), features={"words": block}))
    means = np.array([twin(tiny, tiny.token_ids(text))[2:4] for text in texts]).mean(axis=2)
    means -= means.mean(axis=0)
    expected = (means / np.linalg.norm(means, axis=2, keepdims=True)).reshape(len(texts), -1)
    np.testing.assert_allclose(vectorizer.fit_transform(texts).toarray(), expected, atol=0.02)
    assert vectorizer.get_feature_names_out()[32].endswith("layer 3 dimension 1")
