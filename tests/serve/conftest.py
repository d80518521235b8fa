import pytest

import wordprint

from .clients import TOKEN, running


@pytest.fixture(scope="session")
def server(ticket_model_path):
    with running(ticket_model_path) as started:
        yield started


@pytest.fixture(scope="session")
def tag_model():
    """Several labels a text, one of them spelt as markup."""
    tags = {"طعام": "خبز", "<b>fruit</b>": "apple", "river": "water"}
    chosen = [[tag for bit, tag in enumerate(tags) if (row % 7 + 1) >> bit & 1] for row in range(70)]
    texts = [" ".join([*map(tags.get, labels), f"note {row}"]) for row, labels in enumerate(chosen)]
    return wordprint.train(texts, chosen, recipe="fast")


@pytest.fixture(scope="session")
def locked_server(tag_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("locked")
    tag_model.save(folder / "tags.wordprint")
    (folder / "token").write_text(f"{TOKEN}\r\n", "utf-8-sig")
    with running(folder / "tags.wordprint", "--token-file", folder / "token", token="the-file-comes-first") as started:
        yield started
