import shutil
import tarfile
import zipfile

import pytest

from wordprint import read, train
from wordprint.errors import DataError, SettingError
from wordprint.runtime import progress

BLOGS = {
    "11.female.37.indUnk.Leo.xml": b"<Blog>\n<date>31,May,2004</date>\n<post>\n Fish & chips <3 urlLink here\0\n\n"
    b"&amp; x?a=1&copy=2\n</post>\n<date>01,juin,2004</date>\n<post> </post>\n<date>,,</date><post>k</post></Blog>",
    "22.male.15.Non-Profit.Aries.xml": "<Blog><date>02,June,2004</date><post>It’s a café day</post></Blog>".encode(
        "cp1252"
    ),
}


@pytest.fixture
def folder(tmp_path):
    def make(files):
        root = tmp_path / "books"
        for name in files:
            content = files[name] if isinstance(files, dict) else f"Text of {name}"
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return make


def test_metadata_takes_the_same_forms_of_label_as_a_table(folder, tmp_path):
    root, table = folder(["a.txt", "b.txt"]), tmp_path / "about.csv"
    table.write_text("file,label,rude,spam\na.txt,x|y,1,1\nb.txt,x,0,1\n")
    assert read(root, metadata=str(table), multi_label="none").labels == ["x|y", "x"]
    assert read(root, metadata=str(table), label="rude,spam").labels == [["rude", "spam"], ["spam"]]


@pytest.mark.parametrize(
    ("files", "labels"),
    [
        (["Verne/a_b.txt", "Wells/c_d.txt"], ["Verne", "Wells"]),
        (["Verne/a.txt", "Wells/novels/b.txt", "Wells/tales/c.txt"], ["Verne", "Wells", "Wells"]),
        (["corpus/Verne/a.txt", "corpus/Wells/b.txt", "notes.txt"], ["Verne", "Wells", None]),
        (["Wells/a.txt", "Wells/b.txt"], ["Wells", "Wells"]),
        (["test/neg/1_2.txt", "train/neg/2_1.txt", "train/pos/3_9.txt"], ["neg", "neg", "pos"]),
        (["dev/1.txt", "sales/2.txt", "test/3.txt"], ["dev", "sales", "test"]),
        (["rec.autos/101", "sci.med/102"], ["rec.autos", "sci.med"]),
        (["Verne_Moon_2.txt", "Wells_Time.md"], ["Verne", "Wells"]),
        (["corpus/Verne_Moon.txt", "corpus/Wells_Time.txt", "stylo_config.txt"], ["Verne", "Wells", None]),
        (["primary_set/Verne_Moon.txt", "secondary_set/Wells_Time.txt"], ["Verne", "Wells"]),
        (["1_2.txt", "a.txt"], [None, None]),
    ],
)
def test_labels_come_from_folders_or_names(folder, files, labels):
    assert read(folder(files)).labels == labels


def test_training_asks_for_a_label(folder):
    root = folder(["one/a.txt", "one/b.txt", "two/c.txt"])
    assert not read(root / "one").has("label")
    with pytest.raises(DataError, match="nothing gives these documents a label"):
        train(root / "one")


def test_ids_are_names_or_paths_and_each_document_is_a_group(folder):
    root = folder(["a/1.txt", "a/2.txt", "b/1.txt"])
    corpus = read(root)
    assert corpus.ids == corpus.groups == ["a/1.txt", "2.txt", "b/1.txt"]
    assert corpus.origin.documents
    assert not read(root, group="none").has("group")
    assert read(root / "a" / "2.txt", unit="2").ids == ["2.txt#1", "2.txt#2"]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
@pytest.mark.parametrize("wrapped", [False, True])
def test_an_archive_reads_as_its_folder(folder, tmp_path, kind, wrapped):
    root = folder(["b/1.txt", "a b/z.txt", "a/1.txt", "a/Z.txt", "a/e\u0301.txt", "a/f.txt", ".git/x.txt", "a/._1.txt"])
    archive = shutil.make_archive(tmp_path / "packed", kind, *((tmp_path, "books") if wrapped else (root,)))
    assert read(root).ids == ["a/1.txt", "Z.txt", "f.txt", "é.txt", "z.txt", "b/1.txt"]
    assert read(tmp_path / archive).table.equals(read(root).table)


def test_strays_and_unreadable_files_are_named(folder):
    files = {
        "a/1.txt": "One",
        "a/Thumbs.db": "",
        "a/~$1.docx": "",
        "b/2.txt": "",
        "b/3.pdf": "?",
        "README": "",
        "x.json": "",
    }
    corpus = read(folder(files))
    assert corpus.texts == ["One", ""]
    assert corpus.origin.notes == (
        "Passed over 2 files beside the documents: README, x.json.",
        "Left out 1 file that could not be read.",
        "b/3.pdf: damaged, or not a PDF.",
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([".hidden"], "holds no files"),
        (["p/train.csv"], "holds tables"),
        (["a.doc"], "only a.doc"),
        (["a.pdf", "b.pdf"], "none of"),
    ],
)
def test_a_folder_with_nothing_to_read(folder, files, message):
    with pytest.raises(DataError, match=message):
        read(folder(files))


def test_link_loops_end_and_broken_links_are_counted(folder):
    root = folder(["a/1.txt", "b/2.txt"])
    (root / "a" / "up").symlink_to(root.parent)
    (root / "a" / "across").symlink_to(root / "b")
    (root / "b" / "self.txt").symlink_to(root / "b" / "self.txt")
    corpus = read(root)
    assert corpus.labels == ["a", "b"]
    assert "b/self.txt" in corpus.origin.notes[-1]


def test_archives_past_a_limit_or_damaged_are_refused(folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", bytes(65 * 2**20))
    with zipfile.ZipFile(tmp_path / "deep.zip", "w") as archive:
        archive.writestr("a/" * 100 + "a.txt", "")
    huge = tarfile.TarInfo("a.txt")
    huge.size = 2**32
    (tmp_path / "bomb.tar").write_bytes(huge.tobuf())
    (tmp_path / "cut.tgz").write_bytes(b"\x1f\x8b\x08")
    for name, message in {
        "bomb.zip": "100 times",
        "bomb.tar": "100 times",
        "deep.zip": "64 folders",
        "cut.tgz": "damaged",
    }.items():
        with pytest.raises(DataError, match=message):
            read(tmp_path / name)


def test_attributes_from_a_pattern(folder):
    root = folder(["007.f.2001.txt", "008.m.1999.txt", "odd.txt"])
    corpus = read(root, names="{id}.{gender}.{year}", time="year")
    assert (corpus.ids, corpus.labels) == (["007", "008", "odd.txt"], ["f", "m", None])
    assert corpus.table["time"].to_pylist() == [2001, 1999, None]
    assert "odd.txt" in corpus.origin.notes[0]
    assert read(root, names="*.{gender}.*.txt").labels == corpus.labels
    with pytest.raises(DataError, match="label=, among gender, age"):
        train(root, names="{id}.{gender}.{age}")
    with pytest.raises(DataError, match="fits no file"):
        read(root, names="{a}-{b}")
    with pytest.raises(SettingError, match="fields in braces"):
        read(root, names="{a}{b}")


@pytest.mark.parametrize("key", ["{}.txt", "{}", "books\\{}.TXT"])
def test_attributes_from_a_table(folder, key):
    table = f"name;Author;series\n{key.format('b')};Wells;s\n{key.format('a')};Verne;s\n{key.format('x')};Poe;t\n"
    root = folder({"a.txt": "A", "b.txt": "B", "c.txt": "C", "about.csv": table})
    corpus = read(root, metadata=str(root / "about.csv"), group="series")
    assert (corpus.labels, corpus.groups) == (["Verne", "Wells", None], ["s", "s", "c.txt"])
    assert corpus.origin.notes == ("about.csv has no row for 1 file: c.txt.",)


@pytest.mark.parametrize(
    ("rows", "message"),
    [("1.txt,x", "fits both"), ("a/1.txt,x\na/1.txt,y", "several rows"), ("9.txt,x", "no column holds")],
)
def test_a_table_that_does_not_settle_a_file_is_refused(folder, rows, message):
    root = folder({"a/1.txt": "A", "b/1.txt": "B", "about.csv": f"file,label\n{rows}\n"})
    with pytest.raises(DataError, match=message):
        read(root, metadata=str(root / "about.csv"))


def test_several_labels_from_a_table(folder):
    root = folder({"a.txt": "A", "b.txt": "B", "about.csv": "file,label\na,x|y\nb,x\n"})
    assert read(root, metadata=str(root / "about.csv"), multi_label="|").labels == [["x", "y"], ["x"]]


def test_a_blogger_is_a_row(folder):
    corpus = read(folder(BLOGS), label="age_band")
    assert corpus.texts == ["Fish & chips <3 here\n& x?a=1&copy=2\n\nk", "It’s a café day"]
    assert (corpus.ids, corpus.labels) == (["11", "22"], ["33-48", "13-17"])
    assert corpus.table["industry"].to_pylist() == ["indUnk", "Non-Profit"]


def test_every_post_is_a_row_in_its_bloggers_group(folder):
    root = folder(BLOGS)
    posts = read(root, unit="post", time="date")
    assert posts.groups == ["11", "11", "11", "22"]
    assert posts.table["time"].to_pylist() == [1085961600, None, None, 1086134400]
    assert read(read(root), unit="post").texts == list(filter(None, posts.texts))


def test_the_label_of_blogs_is_asked_for_or_remembered(folder):
    root = folder(BLOGS)
    assert train(root, label="gender", recipe="majority").evaluate(root).corpus.labels == ["female", "male"]
    with pytest.raises(DataError, match="gender, age, age_band, industry, sign"):
        train(root)
    with pytest.raises(DataError, match="label='height' is not an attribute"):
        read(root, label="height")


def test_batches_number_their_documents_and_report_progress(folder):
    class Listener:
        def advance(self, stage, done, total):
            self.last = (done, total) if total else self.last

    root = folder({"a/1.txt": "word " * 900_000, "a/2.pdf": "?", "b/3.txt": "One.\n\nTwo.", "b/4.pdf": "?"})
    with progress.listening(listener := Listener()):
        corpus = read(root, unit="paragraph")
    assert corpus.table["document"].num_chunks > 1 and corpus.table["document"].to_pylist() == [0, 1, 1]
    assert corpus.origin.notes[0] == "Left out 2 files that could not be read."
    assert listener.last == (4, 4)
