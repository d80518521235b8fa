"""An encoder's own settings are followed as sentence-transformers follows them, or the encoder is refused by name."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import wordprint
from wordprint.errors import SettingError
from wordprint.features.encoders.block import Encoder, EncoderBlock
from wordprint.features.encoders.runtime import open_session


def states_and_embedding(tiny, text):
    encoder = Encoder(str(tiny.folder)).load()
    ids = encoder.token_ids(text)
    states = open_session(encoder.graph.tobytes()).run(None, {"input_ids": np.array([ids])})[0][0]
    return states, encoder.vectors([text])[0, : encoder.widths[0]]


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({}, lambda x: x.mean(0)),
        ({"pooling_mode": "lasttoken"}, lambda x: x[-1]),
        ({"pooling_mode_weightedmean_tokens": True}, lambda x: np.arange(1, 8) @ x),
        ({"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True}, lambda x: np.r_[x[0], x.mean(0)]),
        ({"pooling_mode": ["mean_sqrt_len_tokens", "max"]}, lambda x: np.r_[x.sum(0) / 7**0.5, x.max(0)]),
        ({"include_prompt": False}, lambda x: x[3:].mean(0)),
    ],
)
def test_every_pooling_mode(tiny_encoder, settings, pool):
    tiny = tiny_encoder()
    prompts = {"prompts": {"short": "query: ", "other": "z "}, "default_prompt_name": "short"}
    tiny.write({"1_Pooling/config.json": settings, "config_sentence_transformers.json": prompts})
    states, embedding = states_and_embedding(tiny, "a b c")
    np.testing.assert_allclose(embedding, unit(pool(states)), atol=1e-6)


def test_dense_layers_follow_the_pooling_and_are_saved(tiny_encoder, tmp_path):
    tiny, random = tiny_encoder(), np.random.default_rng(0)
    first, bias, second = random.normal(0, 0.2, (16, 32)), random.normal(size=16), random.normal(size=(8, 16))
    tiny.write_modules("Pooling", "Dense", "Normalize", "Dense", "Normalize")
    tiny.write(
        {
            "2_Dense/config.json": {"activation_function": "torch.nn.modules.linear.Identity"},
            "2_Dense/model.safetensors": {"linear.weight": first, "linear.bias": bias},
            "4_Dense/config.json": {"activation_function": "torch.nn.modules.activation.Tanh"},
            "4_Dense/model.safetensors": {"linear.weight": second},
        }
    )
    states, embedding = states_and_embedding(tiny, "a b c")
    np.testing.assert_allclose(embedding, unit(np.tanh(second @ unit(first @ states.mean(0) + bias))), atol=1e-6)
    texts = [tiny.text(8, row) for row in range(30)]
    model = wordprint.train(texts, ["x", "y"] * 15, recipe="fast", encoder=tiny.folder)
    model.save(tmp_path / "model")
    assert (wordprint.load(tmp_path / "model").predict(texts).probabilities == model.predict(texts).probabilities).all()


def test_length_and_lower_casing(tiny_encoder):
    tiny = tiny_encoder("roberta")
    assert len(Encoder(str(tiny.folder)).load().token_ids(tiny.text(500))) == 160
    with pytest.raises(SettingError, match="can read 160 tokens"):
        Encoder(str(tiny.folder), max_tokens=161).load()
    tiny.write({"sentence_bert_config.json": {"max_seq_length": 5, "do_lower_case": True}})
    assert Encoder(str(tiny.folder)).load().token_ids("A b C d e") == tiny.token_ids("a b c")


def test_e5_gets_its_prefix_unless_the_recipe_gives_another(tiny_encoder, tmp_path):
    tiny = tiny_encoder()
    folder = str(shutil.copytree(tiny.folder, tmp_path / "multilingual-e5-base"))
    assert Encoder(folder).load().token_ids("a") == tiny.token_ids("query : a")
    assert Encoder(folder, prefix="").load().token_ids("a") == tiny.token_ids("a")


DENSE = {"2_Dense/model.safetensors": {"linear.weight": np.eye(32)}}


@pytest.mark.parametrize(
    ("config", "modules", "files", "named"),
    [
        ({"model_type": "gpt2"}, [], {}, "model_type is gpt2"),
        ({"hidden_act": "swish"}, [], {}, "hidden_act is swish"),
        ({"position_embedding_type": "relative_key"}, [], {}, "relative_key"),
        ({}, ["Pooling", "LSTM"], {}, "models.LSTM"),
        ({}, ["Pooling"], {"1_Pooling/config.json": {"pooling_mode": "median"}}, "median"),
        ({}, ["Pooling", "Dense"], {"2_Dense/config.json": {}}, "no 2_Dense/model.safetensors"),
        ({}, ["Pooling", "Dense"], DENSE | {"2_Dense/config.json": {"activation_function": "nn.Mish"}}, "Mish"),
        ({}, ["Pooling", "Dense"], DENSE | {"2_Dense/config.json": {"use_residual": True}}, "use_residual"),
        ({}, [], {"config_sentence_transformers.json": {"truncate_dim": 8}}, "truncate_dim"),
    ],
)
def test_what_cannot_be_followed_is_refused_before_the_data_is_read(tiny_encoder, config, modules, files, named):
    tiny = tiny_encoder(**config)
    tiny.write_modules(*modules)
    tiny.write(files)
    with pytest.raises(SettingError, match=named):
        wordprint.train("no-such-data.csv", encoder=tiny.folder)


def test_damaged_or_mismatched_weights_are_named(tiny_encoder):
    tiny = tiny_encoder(num_attention_heads=5)
    with pytest.raises(SettingError, match="do not belong together"):
        Encoder(str(tiny.folder)).load()
    (tiny.folder / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(SettingError, match="cannot be read as safetensors"):
        Encoder(str(tiny.folder)).load()


def test_a_whole_onnx_file_serves_another_architecture_but_has_no_middle_layers(tiny_encoder, toy_encoder):
    folder, known = tiny_encoder(model_type="gpt2").folder, toy_encoder.texts(90)
    shutil.copytree(toy_encoder.folder, folder, dirs_exist_ok=True)
    model = wordprint.train(known.texts, known.labels, recipe="fast", encoder=folder)
    assert model.summary.estimate.accuracy > 0.9
    middle = model.recipe.features | {"encoder": EncoderBlock(model=str(folder), layers="middle")}
    with pytest.raises(SettingError, match="only its last layer"):
        wordprint.train(known.texts, known.labels, recipe=replace(model.recipe, features=middle))
