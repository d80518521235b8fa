import json

import numpy as np
import pytest
from safetensors.numpy import save_file

WIDTH, INNER, DEPTH, HEADS, POSITIONS = 32, 64, 4, 4, 162
WORDS = ["<s>", "<pad>", "</s>", "<unk>", "query", ":", *"abcdefghijklmnopqrstuvwxyz"]


def random_weights(family):
    random, mpnet = np.random.default_rng(0), family == "mpnet"
    weights = {
        "embeddings.word_embeddings.weight": random.normal(0, 1, (len(WORDS), WIDTH)),
        "embeddings.position_embeddings.weight": random.normal(0, 1, (POSITIONS, WIDTH)),
    }
    if mpnet:
        weights["encoder.relative_attention_bias.weight"] = random.normal(0, 2, (32, HEADS))
    else:
        weights["embeddings.token_type_embeddings.weight"] = random.normal(0, 1, (2, WIDTH))
    attention = (
        ("attn.q", "attn.k", "attn.v", "attn.o") if mpnet else ("self.query", "self.key", "self.value", "output.dense")
    )
    shapes = {f"attention.{name}": (WIDTH, WIDTH) for name in attention}
    shapes |= {"intermediate.dense": (INNER, WIDTH), "output.dense": (WIDTH, INNER)}
    norms = ["embeddings.LayerNorm"]
    for layer in (f"encoder.layer.{number}" for number in range(DEPTH)):
        norms += [f"{layer}.attention.{'' if mpnet else 'output.'}LayerNorm", f"{layer}.output.LayerNorm"]
        for name, shape in shapes.items():
            weights[f"{layer}.{name}.weight"] = random.normal(0, 0.7 / shape[1] ** 0.5, shape)
            weights[f"{layer}.{name}.bias"] = random.normal(0, 0.1, shape[0])
    for name in norms:
        weights[f"{name}.weight"], weights[f"{name}.bias"] = random.normal([[1], [0]], 0.1, (2, WIDTH))
    return {name: array.astype(np.float32) for name, array in weights.items()}


class TinyEncoder:
    """A folder with a transformer of random weights, laid out as a publisher would. Its words are single letters."""

    def __init__(self, folder, family="bert", **config):
        self.folder, self.weights = folder, random_weights(family)
        self.config = {
            "model_type": family,
            "vocab_size": len(WORDS),
            "hidden_size": WIDTH,
            "intermediate_size": INNER,
            "num_hidden_layers": DEPTH,
            "num_attention_heads": HEADS,
            "max_position_embeddings": POSITIONS,
            "layer_norm_eps": 1e-5,
            "pad_token_id": 1,
        } | config
        ends = {"type": "RobertaProcessing", "cls": ["<s>", 0], "sep": ["</s>", 2]}
        tokenizer = {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "Whitespace"},
            "post_processor": ends | {"trim_offsets": False, "add_prefix_space": False},
            "model": {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(WORDS)}, "unk_token": "<unk>"},
        }
        self.write({"config.json": self.config, "tokenizer.json": tokenizer, "model.safetensors": self.weights})

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            if name.endswith(".json"):
                (self.folder / name).write_text(json.dumps(content))
            else:
                save_file(content, self.folder / name)

    def write_modules(self, *kinds):
        """The modules that follow the transformer. Each one's folder is its number and its kind."""
        paths = {"": "Transformer"} | {f"{number}_{kind}": kind for number, kind in enumerate(kinds, 1)}
        modules = [{"path": path, "type": f"sentence_transformers.models.{kind}"} for path, kind in paths.items()]
        self.write({"modules.json": modules})

    @staticmethod
    def token_ids(text):
        return [0, *map(WORDS.index, text.split()), 2]

    @staticmethod
    def text(length, seed=0, letters=WORDS[6:]):
        return " ".join(np.random.default_rng(seed).choice(list(letters), length))


@pytest.fixture
def tiny_encoder(tmp_path):
    return lambda family="bert", **config: TinyEncoder(tmp_path / "tiny", family, **config)
