import matplotlib.figure

import saywhy
from saywhy.demo import sample
from saywhy.evaluation.presets.shepitsen_tomuro import PLAN


def test_the_preset_draws_f_score_against_diversity(tmp_path):
    assert (PLAN.protocol, PLAN.folds, PLAN.liked) == ("k-fold", 5, "own-mean")
    found = saywhy.evaluate(*sample(400), preset="shepitsen-tomuro", folds=2, lengths=[5, 10])
    *figures, claims = found.exhibits
    assert [figure.title[:8] for figure in figures] == ["Figure 3", "Figure 4", "Figure 5"]

    figures[0].draw(canvas := matplotlib.figure.Figure())
    curve = next(line for line in canvas.axes[2].lines if line.get_label() == "nouns")
    expected = [
        [found.value("item-knn:terms=nouns", metric, n) for metric in ("diversity", "f")] for n in (5, 10)
    ]
    assert curve.get_xydata().tolist() == expected

    scores = [f"{found.value(f'rules:terms={kind}', 'f', 10):.4f}" for kind in ("nouns", "none")]
    assert claims.rows[0][:3] == ["rules: nouns against none", *scores]
    found.report(tmp_path / "report.html")
    assert "Figure 5: RecRank" in (tmp_path / "report.html").read_text("utf-8")
