"""The examples in the docs run. Those of the server have their own tests."""

import pkgutil
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def workspace(invented, folder, tmp_path, monkeypatch):
    reviews, hotels = invented
    for name, table in {"reviews": reviews, "hotels": hotels, "new-reviews": reviews.head(3)}.items():
        table.write_csv(tmp_path / f"{name}.csv")
    (tmp_path / "queries.csv").write_text("user,context\nu7,family\n")
    folder.rename(tmp_path / "hotels.model")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, workspace, run):
    names = {"__name__": __name__}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            if line.startswith("saywhy ") and "serve" not in line:
                status, _, errors = run(*shlex.split(line, comments=True)[1:])
                assert status == 0, f"{line}\n{errors}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_names_that_it_cites_exist(page):
    for name in re.findall(r"`(saywhy(?:\.\w+)+)", page.read_text(encoding="utf-8")):
        assert pkgutil.resolve_name(name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
