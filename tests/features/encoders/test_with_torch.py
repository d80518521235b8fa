"""Built graphs against transformers' own embeddings. `make check-all` runs this, with the finetune extra."""

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from transformers import AutoModel, AutoTokenizer

from wordprint.features.encoders.block import Encoder
from wordprint.features.encoders.files import locate
from wordprint.features.encoders.graph import build_graph
from wordprint.features.encoders.runtime import open_session


def hidden_states(model, ids):
    with torch.no_grad():
        return torch.cat(model(torch.tensor([ids]), output_hidden_states=True).hidden_states).numpy()


@pytest.mark.parametrize(
    ("family", "activation"),
    [("bert", "gelu"), ("bert", "relu"), ("roberta", "gelu_new"), ("xlm-roberta", "gelu"), ("mpnet", "gelu")],
)
def test_a_state_dict_gives_the_same_layers_as_in_transformers(tiny_encoder, family, activation):
    tiny = tiny_encoder(family, hidden_act=activation)
    model, ids = AutoModel.from_pretrained(tiny.folder), tiny.token_ids(tiny.text(158))
    weights = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    graph = build_graph(model.config.to_dict(), weights, ids[:30], range(5))
    found = np.concatenate(open_session(graph).run(None, {"input_ids": np.array([ids])}))
    np.testing.assert_allclose(found, hidden_states(model, ids), atol=0.1)


def test_a_published_encoder_is_downloaded_and_gives_its_publishers_embeddings(monkeypatch, tickets):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    name = "intfloat/e5-small-v2"
    encoder, folder, texts = Encoder(name).load(), locate(name).weights.parent, tickets.texts[:30]
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    theirs = np.array([hidden_states(model, tokenizer(f"query: {it}").input_ids)[[12, 6, 9]].mean(1) for it in texts])
    ours = np.array([encoder.encode(encoder.token_ids(text)) for text in texts])
    # All of E5's embeddings are close together, so what they have in common is taken away.
    centred = (torch.tensor(each - theirs.mean(axis=0)) for each in (ours, theirs))
    assert torch.cosine_similarity(*centred, dim=2).min() > 0.98
