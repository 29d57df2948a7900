"""The words that ship, their vectors, and what the student is told of each before it trains."""

import re
from collections import Counter
from pathlib import Path

import corpora
import numpy as np
import torch
from sklearn.decomposition import PCA
from teacher import BASE
from transformers import AutoModel, AutoTokenizer
from wordfreq import top_n_list

from saywhy.arrays import owners, unit
from saywhy.text.tokenize import tokenize
from saywhy.text.vectors import VECTORS, WORDS, known_words

ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
DIMENSIONS = 128
LEAST_REVIEWS = 10  # A word that fewer reviews use could be somebody's own.
GENERAL_WORDS = 45_000
_NO_WORD = re.compile(r"./|http|^www|.{25}|^(?=.*\d).{6}")  # Addresses, user names and long numbers


def build(data: Path, work: Path) -> None:
    """Write the shipped words and vectors, and the words' whole vectors and mean stars for the student."""
    used: Counter[str] = Counter()
    stars: Counter[str] = Counter()
    for batch in corpora.batches(data):
        tokens = batch.tokens
        review = owners(tokens.sentence_bounds[tokens.text_bounds[::2]])
        pairs = np.unique((tokens.word.astype(np.int64) << 32 | review)[batch.readable[review]])
        excess = np.nan_to_num(batch.rating - np.ma.masked_invalid(batch.rating).mean())
        for total, weights in (used, None), (stars, np.asarray(excess)[pairs & 0xFFFFFFFF]):
            sums = np.bincount(pairs >> 32, weights, len(tokens.words))
            total.update(dict(zip(tokens.words, sums.tolist(), strict=True)))
    common = [word for word, count in used.most_common() if count >= LEAST_REVIEWS]
    general = [word for word in tokenize(top_n_list("en", GENERAL_WORDS)).words if word.isalpha()]
    words = ["", *dict.fromkeys(word for word in common + general if not _NO_WORD.search(word))]
    whole = encode(words)
    vectors = unit(PCA(DIMENSIONS, random_state=0).fit(whole[1:30_000]).transform(whole))
    vectors[0] = 0
    WORDS.write_text("\n".join(words), "utf-8")
    np.save(
        VECTORS, np.round(127 * vectors / np.abs(vectors).max(1, keepdims=True).clip(1e-9)).astype(np.int8)
    )
    polarity = np.nan_to_num([stars[word] / (used[word] + 20) for word in words])
    np.savez(work / "words.npz", vectors=whole, polarity=polarity)


@torch.inference_mode()
def encode(words: list[str], encoder: str = ENCODER) -> np.ndarray:
    """Each word's vector, as a sentence of its own."""
    tokenizer, model = AutoTokenizer.from_pretrained(encoder), AutoModel.from_pretrained(encoder).bfloat16()
    pieces = tokenizer(words)["input_ids"]
    lengths = np.array([len(ids) for ids in pieces])
    vectors = np.zeros((len(words), model.config.hidden_size), np.float32)
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for rows in np.array_split(alike, len(alike) // 512 + 1):
            states = model(torch.tensor([pieces[row] for row in rows])).last_hidden_state
            vectors[rows] = states.float().mean(1).numpy()
    return unit(vectors)


def features(work: Path) -> np.ndarray:
    """For each word: its sentence vector, the teacher's own embedding of it, and its reviews' stars."""
    tokenizer = AutoTokenizer.from_pretrained(BASE, add_prefix_space=True)
    table = AutoModel.from_pretrained(BASE).embeddings.word_embeddings.weight.detach().numpy()
    pieces = tokenizer([word or "<unk>" for word in known_words()], add_special_tokens=False)["input_ids"]
    with np.load(work / "words.npz") as saved:
        tables, polarity = (
            [saved["vectors"], unit(np.array([table[ids].mean(0) for ids in pieces]))],
            saved["polarity"],
        )
    parts = [PCA(159, random_state=0).fit(whole[1:20_000]).transform(whole) for whole in tables]
    columns = [part / part.std() for part in parts] + [10 * polarity[:, None], 10 * np.abs(polarity[:, None])]
    return np.hstack(columns, dtype=np.float32) / 2
