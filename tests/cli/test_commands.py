import json
import os
import subprocess
import sys
import tomllib

import polars as pl
import pytest


@pytest.fixture
def export(invented, tmp_path):
    invented[0].write_csv(tmp_path / "reviews.csv")
    invented[1].write_csv(tmp_path / "hotels.csv")
    return tmp_path / "reviews.csv", "--items", tmp_path / "hotels.csv"


def test_fit_then_recommend_prints_names_reasons_and_quotes(run, export, model, tmp_path):
    code, out, err = run("fit", *export, "--out", tmp_path / "m")
    assert (code, out) == (0, "")
    assert "gave an opinion" in err
    code, out, err = run("recommend", tmp_path / "m", "--context", "family", "--where", "city=Port Alder")
    best = model.recommend(context="family", where="city=Port Alder")[0]
    assert out.startswith(f"1. {best.name}")
    *told, rest = best.reasons
    assert all(r.text in out and all(q.text in out for q in r.quotes) for r in told)
    assert best.summary in out
    assert rest.text not in out
    assert "popularity: Liked in" in run("recommend", tmp_path / "m", "--explain")[1]
    assert "not personal" in err


def test_json_has_the_documented_shape(run, fitted_folder, model):
    answer = json.loads(run("recommend", fitted_folder, "--user", "u7", "-n", 3, "--json")[1])
    assert list(answer) == ["method", "notices", "reading", "items"]
    assert [(i["item"], i["score"]) for i in answer["items"]] == [
        (p.item, p.score) for p in model.recommend("u7", n=3)
    ]
    quotes = [quote for reason in answer["items"][0]["reasons"] for quote in reason["quotes"]]
    assert list(quotes[0]) == ["text", "review", "date", "marks", "language"]


def test_a_batch_goes_from_table_to_table(run, fitted_folder, model, tmp_path):
    (tmp_path / "q.csv").write_text(
        'query,user,context,where\n007,u7,"family,holiday",\n7,,,city=Port Alder\n'
    )
    assert (
        run(
            "recommend",
            fitted_folder,
            "--batch",
            tmp_path / "q.csv",
            "-n",
            2,
            "--out",
            tmp_path / "l.parquet",
        )[0]
        == 0
    )
    picks = model.recommend("u7", context="family,holiday", n=2) + model.recommend(
        where="city=Port Alder", n=2
    )
    expected = list(zip(["007", "007", "7", "7"], [1, 2, 1, 2], [pick.item for pick in picks], strict=True))
    assert pl.read_parquet(tmp_path / "l.parquet").drop("score").rows() == expected


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        (("--item", "h10"), "family"),
        (("--user", "u7"), "this user"),
        (("--context", "kids"), "matters for family"),
    ],
)
def test_show(run, fitted_folder, option, expected):
    code, out, _ = run("show", fitted_folder, *option)
    assert code == 0
    assert expected in out
    assert "cleanliness" in out
    assert json.loads(run("show", fitted_folder, *option, "--json")[1])


def test_the_shown_domain_can_be_passed_back(run, fitted_folder, export, tmp_path):
    (tmp_path / "mine.toml").write_text(shown := run("show", fitted_folder)[1])
    assert "cleanliness" in tomllib.loads(shown)["aspects"]
    assert run("fit", *export, "--domain", tmp_path / "mine.toml", "--out", tmp_path / "m")[0] == 0
    (tmp_path / "mine.toml").unlink()
    assert run("update", tmp_path / "m")[0] == 0


@pytest.mark.parametrize("with_model", [True, False])
def test_mine_writes_a_row_per_opinion(run, fitted_folder, tmp_path, with_model):
    (tmp_path / "t.csv").write_text("text\nThe staff were rude.\nThe staff were rude.\n")
    how = ("--model", fitted_folder) if with_model else ("--domain", "hotel")
    assert run("mine", tmp_path / "t.csv", *how, "--out", tmp_path / "o.parquet")[0] == 0
    found = pl.read_parquet(tmp_path / "o.parquet").filter(term="staff")
    assert found.select("row", "aspect", pl.col("score") < 0, "start", "end").rows() == [
        (r, "service", True, 4, 9) for r in (0, 1)
    ]


def test_update_and_forget(run, folder, tmp_path):
    (tmp_path / "new.csv").write_text("user,item,rating,text\nann,h1,5,Lovely staff.\n")
    assert "name their file" in run("update", folder, "--scale", "1-10")[2]
    assert "Added 1 review" in run("update", folder, tmp_path / "new.csv")[2]
    assert run("show", folder, "--user", "ann")[0] == 0
    assert "Erased 1 review" in run("forget", folder, "--user", "ann")[2]
    assert run("show", folder, "--user", "ann")[0] == 1


def test_no_command_writes_over_its_input(run, fitted_folder, export):
    path, before = export[0], export[0].read_bytes()
    commands = [
        ("mine", path),
        ("mine", path.parent),
        ("evaluate", path),
        ("recommend", fitted_folder, "--batch", path),
    ]
    for command in commands:
        assert "is an input" in run(*command, "--out", path)[2]
    assert path.read_bytes() == before


def test_a_batch_names_what_it_cannot_use(run, fitted_folder, tmp_path):
    (tmp_path / "q.csv").write_text("query,guest\nq1,u7\nq1,u8\n")
    code, _, err = run("recommend", fitted_folder, "--batch", tmp_path / "q.csv")
    assert code == 1
    assert "not used: guest" in err
    assert "two queries have the id 'q1'" in err


def test_users_text_stays_text(run, tmp_path):
    hostile = "\x1b[2J\x9b1m[bold]x[/bold]"
    pl.DataFrame({"item": hostile, "text": [f"The {hostile} staff were wonderful."]}).write_parquet(
        tmp_path / "r.parquet"
    )
    run("fit", tmp_path / "r.parquet", "--domain", "hotel", "--out", tmp_path / "m")
    for command in (("recommend",), ("recommend", "--json"), ("show", "--item", hostile)):
        _, out, err = run(command[0], tmp_path / "m", *command[1:])
        assert "[bold]x[/bold]" in out
        assert not {"\x1b", "\x9b"} & set(out + err)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "r.csv"), ("", "empty"), ("thing,text\na,Fine.\n", "item")], ids=str
)
def test_a_bad_file_gets_one_line_and_makes_no_folder(run, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "r.csv").write_text(content)
    code, _, err = run("fit", tmp_path / "r.csv", "--out", tmp_path / "m")
    assert (code, err.count("\n")) == (1, 1)
    assert cause in err
    assert not (tmp_path / "m").exists()


def test_the_demo_gives_each_trip_its_own_hotels(run):
    code, out, _ = run("demo")
    firsts = [line.split("[")[0] for line in out.splitlines() if line.startswith("1. ")]
    assert (code, len(set(firsts))) == (0, 2)
    assert "invented" in out
    assert "saywhy fit" in out


def test_one_thread_and_two_give_the_same_lists(tmp_path):
    program = """
import saywhy, saywhy.demo
model = saywhy.fit(*saywhy.demo.sample(20_000))
queries = [{"user": f"u{n}", "context": "family"} for n in range(50)]
print(model.recommend_batch(queries).drop("score").write_csv())
"""
    pools = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | dict.fromkeys(pools, threads)
        )
        for threads in "12"
    )
    assert one == two


def test_no_repeated_option_is_dropped(fitted_folder, run):
    status, _, said = run("recommend", fitted_folder, "--user", "u7", "--user", "u8")
    assert (status, "--user" in said, "takes one value" in said) == (2, True, True)


def test_an_option_that_is_zero_or_false_reaches_the_library(run, fitted_folder, export, tmp_path):
    assert "n must be" in run("recommend", fitted_folder, "-n", 0)[2]
    assert run("split", *export, "--no-contexts", "--out", tmp_path / "split")[0] == 0
    assert pl.read_parquet(tmp_path / "split/queries.parquet")["context"].count() == 0
