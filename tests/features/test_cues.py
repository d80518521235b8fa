import shutil
from pathlib import Path

import numpy as np
import pytest

import wordprint
from wordprint.errors import SettingError, UnavailableError
from wordprint.features.cues.label_words import LabelWordsBlock
from wordprint.features.cues.measures import CueBlock
from wordprint.features.cues.wordnet import WordNetBlock
from wordprint.learners.linear.logistic import Logistic
from wordprint.text import buffers, wordnet
from wordprint.training.task import prepare

# entity > animal > dog > poodle; animal > cat; entity > tool > hammer. A "mouse" is an animal or a tool.
TREE = {"entity": None, "animal": 0, "dog": 1, "poodle": 2, "cat": 1, "tool": 0, "hammer": 5, "mouse": 1, "Mouse": 5}


@pytest.fixture
def folder(tmp_path):
    data, senses = ["  1 a licence line"], {}
    for offset, (word, parent) in enumerate(TREE.items()):
        pointers = "000" if parent is None else f"001 @ {parent:08d} n 0000"
        data.append(f"{offset:08d} 03 n 01 {word} 0 {pointers} | a gloss @ 1")
        senses.setdefault(word.lower(), []).append(f"{offset:08d}")
    index = [f"{word} n {len(own)} 1 @ {len(own)} 0 {' '.join(own)}" for word, own in senses.items()]
    (place := tmp_path / "wordnet").mkdir()
    (place / "data.noun").write_text("\n".join(data))
    (place / "index.noun").write_text("\n".join(index))
    return str(place)


def measured(text, **settings):
    return CueBlock(**settings).source().extract(buffers.from_strings([text])).matrix[0].tolist()


def features(block, texts, labels, rows=None):
    task = prepare(wordprint.read(texts, labels))
    return task.store.view((block,), task.examples(rows)).matrix


@pytest.mark.parametrize(
    ("cue", "value"),
    {
        "question-marks": 2,
        "periods": 1,
        "apostrophes": 2,
        "the": 2,
        "words": 16,
        "stop-words": 10,
        "first-person": 2,
        "second-person": 1,
        "third-person": 1,
        "numbers": 2,
        "median-word-length": 3.5,
        "first-name": 1,
    }.items(),
)
def test_counts(cue, value):
    assert measured("What’s the mp3 you gave them?? I'm told Maria and I have THE other 2 discs.", cues=(cue,)) == [
        value
    ]
    assert measured("", cues=(cue,)) == [0]


def test_first_words_and_parts_of_speech():
    assert measured("\"What's this", first_words=("what", "How", "is")) == [1, 0, 0]
    assert measured("The old dog ate two red apples", cues=("nouns", "verbs", "adjectives")) == [2, 1, 2]


def test_cues_read_the_text_before_the_recipe_cleans_it():
    recipe = wordprint.Recipe(
        clean=("alphanumeric",), features={"c": CueBlock(cues=("question-marks",))}, learners={"l": Logistic()}
    )
    model = wordprint.train([f"row {n}{'?' * (n % 2)}" for n in range(30)], ["says", "asks"] * 15, recipe=recipe)
    assert model.predict(["new?", "new"]).labels == ["asks", "says"]


def test_label_words_count_hits_among_the_training_rows_commonest():
    texts = ["red red blue", "red green", "one one two blue", "one two", "red red one green green green green"]
    hits = features(LabelWordsBlock(top=1, min_max=False), texts, list("ccnnc"), np.arange(4))
    assert hits.tolist() == [[2, 0], [1, 0], [0, 2], [0, 1], [2, 1]]


def test_similarity_is_wu_palmers_for_the_nearest_noun(folder):
    block = WordNetBlock(folder=folder, words={"7": "hammers"})
    found = features(block, ["the poodle", "two cats and a tool", "my mice", "it is"], ["7", "dog", "7", "dog"])
    np.testing.assert_allclose(found, [[2 / 7, 6 / 7], [4 / 5, 4 / 6], [4 / 6, 4 / 6], [0, 0]], atol=1 / 255)


def test_a_saved_model_needs_no_wordnet_and_holds_no_words(folder, tmp_path):
    blocks = {"near": WordNetBlock(folder=folder), "hits": LabelWordsBlock()}
    recipe = wordprint.Recipe(features=blocks, learners={"l": Logistic(cost=10)})
    texts = [f"the {noun} {n}" for n in range(10) for noun in ("dog", "hammer")]
    wordprint.train(texts, ["animal", "tool"] * 10, recipe=recipe).save(tmp_path / "m")
    shutil.rmtree(folder)
    wordnet.nouns.cache_clear()
    assert wordprint.load(tmp_path / "m").predict(["a poodle", "a tool"]).labels == ["animal", "tool"]
    assert b"poodle" not in (tmp_path / "m").read_bytes()


def test_wordnet_faults_name_the_way_out(folder, tmp_path):
    with pytest.raises(SettingError, match="as in words = "):
        features(WordNetBlock(folder=folder), ["a", "b"], ["7", "dog"])
    with pytest.raises(SettingError, match="names the label 'cow'"):
        features(WordNetBlock(folder=folder, words={"cow": "cat"}), ["a", "b"], ["cat", "dog"])
    with pytest.raises(UnavailableError, match="wordnet-base"):
        features(WordNetBlock(folder=str(tmp_path)), ["a", "b"], ["cat", "dog"])


@pytest.mark.skipif(not Path(wordnet.DEFAULT_FOLDER).is_dir(), reason="WordNet is not installed")
def test_real_wordnet_gives_the_known_similarity_of_dog_and_cat():
    nouns = wordnet.nouns(wordnet.DEFAULT_FOLDER)
    assert nouns.closeness("dog")[nouns.senses["cat"][0]] == pytest.approx(6 / 7)
