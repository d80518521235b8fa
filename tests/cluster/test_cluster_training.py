import os
import signal
from dataclasses import replace

import numpy as np
import pytest

import wordprint
from wordprint import cluster
from wordprint.cluster import store
from wordprint.cluster.svm import STAGE
from wordprint.learners.linear.svm import Svm
from wordprint.runtime import progress

FIXED = replace(wordprint.load_recipe("fast"), learners={"svm": Svm(cost=0.2, passes=30)})


def difference(one, other, rows):
    texts = [text for text, *_ in rows[::5]]
    return np.abs(one.predict(texts).probabilities - other.predict(texts).probabilities).max()


def test_shards_sorted_by_label_give_the_model_and_summary_of_one_machine(workers, folder, rows, cli):
    ran = cli("train", folder, "--cluster", workers.scheduler.address, "-o", "m.wordprint")
    assert ran.status == 0, ran.err
    assert "auto chooses fast" in ran.words and "' Billing' as 'billing'" in ran.err and "Read 5 files" in ran.err
    there, here = wordprint.load("m.wordprint"), wordprint.train(folder, recipe="fast")
    assert (there.recipe, there.origin, there.labels) == (here.recipe, here.origin, here.labels)
    assert np.array_equal(there.fingerprints, here.fingerprints)
    for name in ("rows", "label_counts", "left_out", "groups", "duplicates"):
        assert getattr(there.summary, name) == getattr(here.summary, name)
    assert there.summary.duplicates == 40 and there.summary.left_out == {"no text": 31, "no label": 1}
    ours, theirs = there.summary.estimate, here.summary.estimate
    assert (ours.split, ours.n) == ("grouped", theirs.n)
    assert ours.accuracy == pytest.approx(theirs.accuracy, abs=0.015)
    assert ours.random_split == pytest.approx(theirs.random_split, abs=0.015)
    assert there.summary.members[0].setting == here.summary.members[0].setting
    assert set(there.summary.strongest["login"][:5]) <= set(here.summary.strongest["login"])
    assert difference(there, here, rows) < 0.03


def test_workers_find_the_letters_under_a_shared_footer(workers, rows, write, tmp_path):
    lines = [text for text, *_ in rows]
    footer = " ".join(lines[100:115])
    letters = [(f"{' '.join(lines[3 * (row % 12) :][:3])} {row} {footer}", "ab"[row % 2], "") for row in range(120)]
    summary = cluster.train(write(tmp_path / "letters.csv", letters), workers, recipe=FIXED).summary
    assert summary.rows - summary.duplicates == 12


class Killer:
    """Kills a worker in the third round of training."""

    def __init__(self, client):
        self.pid, self.killed = min(client.run(os.getpid).values()), False

    def advance(self, stage, done, total):
        if (stage, done) == (STAGE, 3) and not self.killed:
            self.killed = True
            os.kill(self.pid, signal.SIGKILL)

    def announce(self, message):
        pass


def test_neither_a_killed_worker_nor_the_number_of_workers_changes_the_model(workers, rows, write, tmp_path):
    path = write(tmp_path / "one.csv", [row for row in rows if row[1] != "parcel"])
    cluster.train(path, workers, recipe=FIXED).save(tmp_path / "calm")
    with progress.listening(killer := Killer(workers)):
        cluster.train(path, workers, recipe=FIXED).save(tmp_path / "killed")
    workers.wait_for_workers(2, timeout=120)
    assert killer.killed and killer.pid not in workers.run(os.getpid).values()
    workers.cluster.scale(1)
    workers.cluster.sync(workers.cluster._correct_state)
    assert len(workers.nthreads()) == 1
    cluster.train(path, workers, recipe=FIXED).save(tmp_path / "alone")
    workers.cluster.scale(2)
    workers.wait_for_workers(2, timeout=120)
    assert len({(tmp_path / name).read_bytes() for name in ("calm", "killed", "alone")}) == 1


def test_several_blocks_labels_and_dates_whose_order_only_a_late_shard_shows(workers, rows, write, tmp_path):
    mixed = [rows[at] for at in np.random.default_rng(0).permutation(len(rows))[:600]]
    dated = [
        (text, label + "|urgent" * (text < "e"), f"{1 + at // 30}/3/2024") for at, (text, label, _) in enumerate(mixed)
    ]
    for at in range(2):
        write(tmp_path / "data" / f"{at}.csv", dated[300 * at : 300 * (at + 1)], ("text", "label", "sent"))
    words = FIXED.features["words"]
    recipe = replace(FIXED, features={"words": words, "letters": replace(words, unit="char", orders=(2, 3))})
    settings = {"recipe": recipe, "multi_label": True, "time": "sent"}
    there, here = cluster.train(tmp_path / "data", workers, **settings), wordprint.train(tmp_path / "data", **settings)
    assert there.multi_label and there.summary.estimate.split == "time"
    assert there.summary.estimate.n == here.summary.estimate.n
    assert difference(there, here, rows) < 0.03


def test_held_out_rows_with_unseen_labels_count_as_wrong(workers, rows, write, tmp_path):
    table = [(text, f"rare {at}" if at % 20 == 0 else label) for at, (text, label, _) in enumerate(rows[::5])]
    path = write(tmp_path / "rare.csv", table, ("text", "label"))
    there, here = cluster.train(path, workers, recipe=FIXED), wordprint.train(path, recipe=FIXED)
    ours, theirs = there.summary.estimate, here.summary.estimate
    assert (ours.n, ours.unseen) == (theirs.n, theirs.unseen) and ours.unseen
    assert 0.5 < ours.accuracy <= 1 - ours.unseen / ours.n


def test_a_large_corpus_takes_its_vocabulary_from_every_shard(workers, folder, monkeypatch):
    monkeypatch.setattr(store, "SAMPLE_BYTES", 30_000)
    there, here = cluster.train(folder, workers, recipe=FIXED, group="none"), wordprint.train(folder, recipe=FIXED)
    assert len(there.ensemble.extractors[0].extractor.keys) < len(here.ensemble.extractors[0].extractor.keys)
    assert min(score.f1 for score in there.summary.estimate.per_label.values()) > 0.7


def test_picked_rows_stay_out_of_the_estimate(workers, rows, write, tmp_path):
    marked = [(text, label, "uncertain" if at % 2 else "random") for at, (text, label, _) in enumerate(rows[::4])]
    path = write(tmp_path / "answers.csv", [("", "login", "random"), *marked], ("text", "label", "chosen"))
    there, here = cluster.train(path, workers, recipe=FIXED).summary, wordprint.train(path, recipe=FIXED).summary
    assert there.picked == here.picked == len(marked) // 2
    assert there.estimate.n == here.estimate.n


def test_auto_reads_mail_and_finds_its_threads_as_one_machine_does(workers, rows, write, tmp_path):
    """Every fourth mail quotes the one before it, and the others quote one of any label."""

    def reply(at, text):
        quoted = some[at - 1 if at % 4 == 1 else at * 7 % len(some)][0] + " again" * (at % 4 != 1)
        return f"{'Any news?' if at % 9 == 0 else text}\n\nOn 3 Jun 2024 at 10:15, Ann wrote:\n> {quoted}"

    some = rows[::3]
    mails = [(reply(at, text), label) for at, (text, label, _) in enumerate(some)]
    path = write(tmp_path / "mail.csv", mails, ("text", "label"))
    there, here = cluster.train(path, workers), wordprint.train(path)
    assert there.recipe.clean == here.recipe.clean and there.recipe.clean[0].startswith("mail")
    assert there.summary.choices[0] == here.summary.choices[0]
    assert there.summary.duplicates == here.summary.duplicates > 30
    assert np.array_equal(there.fingerprints, here.fingerprints)
    assert "step mail would remove" in cluster.train(path, workers, recipe=FIXED).summary.choices[0]


def test_sorted_shards_take_no_more_rounds_than_shuffled_ones(workers, rows, write, tmp_path):
    class Rounds(Killer):
        count = 0

        def advance(self, stage, done, total):
            self.count += stage == STAGE

    def rounds(table):
        with progress.listening(counted := Rounds(workers)):
            cluster.train(write(tmp_path / "one.csv", table), workers, recipe=FIXED, group="none")
        return counted.count

    assert rounds(rows) <= rounds([rows[at] for at in np.random.default_rng(0).permutation(len(rows))]) + 2
