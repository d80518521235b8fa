import pytest

from wordprint.cli.main import run


@pytest.fixture
def files(tmp_path):
    def write(*contents):
        paths = [tmp_path / f"{number}.csv" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content.replace(" ", "\n") + "\n", "utf-8")
        return [str(path) for path in paths]

    return write


def test_competition_files_are_matched_by_id_and_keep_their_form(files, tmp_path):
    paths = files("Id,Category 01,a 1,NA 3,a", "\ufeffId;Category 3;b 1;NA 01;B", "id,label 01,b 1,c 3,c")
    assert run(["vote", *paths, "-o", str(tmp_path / "out.csv")]) == 0
    assert (tmp_path / "out.csv").read_text("utf-8-sig").replace('"', "").split() == [
        "Id,Category",
        "01,b",
        "1,NA",
        "3,a",
    ]


def column(ran, name="label"):
    return [row[name] for row in ran.json["predictions"]]


def test_a_tie_goes_to_the_surer_file_and_an_empty_label_is_no_vote(cli, files):
    paths = files("id,label,confidence 1,a,0.5 2,,0.9 3,,0.1", "id,label,confidence 1,b,0.8 2,b,0.3 3,,0.1")
    ran = cli("vote", *paths, "--json")
    assert (column(ran), ran.json["ties"]) == (["b", "b", None], 1)
    assert column(ran, "agreement")[:2] == [0.5, 0.5]


def test_several_labels_are_voted_on_one_by_one(cli, files):
    paths = files("id,label 1,a|b 2,a", "id,label 1,b|c 2,b", "id,label 1,a|b|d 2,c")
    assert column(cli("vote", *paths, "--json")) == ["a|b", "a"]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("id,label 1,a", "lacks 1 of the ids"),
        ("id,label 1,a 2,b 3,c", "lacks 1 of the ids"),
        ("id,label 2,a 1,b 2,c", "twice"),
        ("key,guess,score 1,a,x 2,b,y", "cannot tell the id and the label"),
        ("id,label,confidence 1,a,high 2,b,low", "must hold numbers"),
    ],
)
def test_files_that_do_not_match_are_refused(cli, files, second, message):
    ran = cli("vote", *files("id,label 1,a 2,b", second))
    assert ran.status == 2 and message in " ".join(ran.err.split())


def test_one_file_is_no_vote_and_an_input_is_never_overwritten(cli, files):
    paths = files("id,label 1,a", "id,label 1,b")
    assert "two or more" in cli("vote", paths[0]).err
    assert run(["vote", *paths, "-o", paths[1]]) == 2


def test_json_and_a_table_cannot_share_standard_output(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text("id,label\n1,yes\n")
    assert run(["vote", str(path), str(path), "-o", "-", "--json"]) == 2
    assert not capsys.readouterr().out


@pytest.mark.parametrize("columns", [[], ["--columns", "Id=id,Category=label,label_2,confidence_2"]])
def test_runners_up_and_an_earlier_votes_agreement_are_ignored(cli, ticket_model, tickets, columns):
    ticket_model.save("m")
    assert cli("predict", "m", tickets.path, "--top", 2, *columns, "-o", "top.csv").status == 0
    assert cli("vote", "top.csv", "top.csv", "-o", "voted.csv").status == 0
    voted = column(cli("vote", "voted.csv", "top.csv", "--json"), "Category" if columns else "label")
    assert voted == ticket_model.predict(tickets.texts).labels
