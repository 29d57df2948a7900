"""The peers' side of speed.py. Each task runs in a process of its own, from the peer's own package."""

import time

from measuring import median_ms, serve_tasks

QUERIES = 200


def _reviews(path):
    import polars as pl

    return pl.read_parquet(path).drop_nulls("user").unique(["user", "item"], keep="last", maintain_order=True)


def tfidf(path):
    import polars as pl
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = pl.read_parquet(path, columns=["text"])["text"].fill_null("").to_list()
    start = time.perf_counter()
    TfidfVectorizer().fit_transform(texts)
    return {"seconds": time.perf_counter() - start}


def spacy_tagging(path):
    import polars as pl
    import spacy

    if not spacy.util.is_package("en_core_web_sm"):
        return {}
    tagger = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])
    texts = pl.read_parquet(path, columns=["text"])["text"].drop_nulls().sample(1_000, seed=0).to_list()
    start = time.process_time()
    tokens = sum(map(len, tagger.pipe(texts)))
    return {"rate": tokens / (time.process_time() - start)}


def trirank(path):
    """Its aspects are the commonest longer words of the reviews."""
    import polars as pl
    from cornac.data import SentimentModality
    from cornac.eval_methods import BaseMethod
    from cornac.models import TriRank
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    reviews = _reviews(path).with_columns(word=pl.col("text").str.to_lowercase().str.extract_all("[a-z]{4,}"))
    words = reviews["word"].explode().drop_nulls()
    common = (
        words.filter(~words.is_in(ENGLISH_STOP_WORDS)).value_counts(sort=True)["word"].head(100).to_list()
    )
    found = reviews.select("user", "item", pl.col("word").list.set_intersection(common))
    aspects = [
        (user, item, [(word, "good", 1) for word in said or ()]) for user, item, said in found.iter_rows()
    ]
    ratings = reviews.select("user", "item", "rating").rows()
    data = BaseMethod.from_splits(ratings, ratings[:10], sentiment=SentimentModality(data=aspects)).train_set
    model = TriRank(max_iter=5, verbose=False, seed=0).fit(data)
    return {
        "ms": median_ms(lambda user: model.recommend(user, k=10), reviews["user"].sample(QUERIES, seed=0))
    }


def lenskit_knn(path):
    from lenskit import recommend, topn_pipeline
    from lenskit.data import from_interactions_df
    from lenskit.knn import ItemKNNScorer

    reviews = _reviews(path).select(user_id="user", item_id="item")
    pipeline = topn_pipeline(ItemKNNScorer(feedback="implicit"), n=10)
    pipeline.train(from_interactions_df(reviews.to_pandas()))
    return {
        "ms": median_ms(lambda user: recommend(pipeline, user), reviews["user_id"].sample(QUERIES, seed=0))
    }


def implicit_knn(path, folder):
    import numpy as np
    from implicit.nearest_neighbours import BM25Recommender
    from scipy.sparse import csr_matrix, save_npz

    reviews = _reviews(path)
    user, item = (reviews[column].rank("dense").to_numpy() - 1 for column in ("user", "item"))
    seen = csr_matrix((np.ones(len(user)), (user, item)))
    model = BM25Recommender(K=500)
    model.fit(seen, show_progress=False)
    model.save(f"{folder}/implicit.npz")
    save_npz(f"{folder}/seen.npz", seen, compressed=False)
    rows = [(int(code), seen[code]) for code in user[:: len(user) // QUERIES]]
    return {"ms": median_ms(lambda row: model.recommend(*row), rows)}


def implicit_start(folder):
    from implicit.nearest_neighbours import BM25Recommender
    from scipy.sparse import load_npz

    BM25Recommender.load(f"{folder}/implicit.npz").recommend(0, load_npz(f"{folder}/seen.npz")[0])
    return {}


def cornac_ease(path, folder):
    from cornac.data import Dataset
    from cornac.models import EASE

    ratings = _reviews(path).select("user", "item", "rating").rows()
    EASE(verbose=False).fit(Dataset.from_uir(ratings)).save(folder)
    return {}


def cornac_start(folder):
    from cornac.models import EASE

    model = EASE.load(f"{folder}/EASEᴿ")
    model.recommend(model.user_ids[0], k=10)
    return {}


if __name__ == "__main__":
    serve_tasks(
        tfidf, spacy_tagging, trirank, lenskit_knn, implicit_knn, implicit_start, cornac_ease, cornac_start
    )
