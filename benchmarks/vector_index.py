"""Recall and time of the index of vectors, beside a comparison with every vector.

    python benchmarks/vector_index.py --sentences 30000 150000
    python benchmarks/vector_index.py --corpus FOLDER --sentences 6000 --compare 0.1

The vectors are synthetic: each is a mix of its passage's topic, another topic and noise. With --corpus they
are the local model's, of corpus.jsonl (key `text`) and questions.jsonl (key `question`) in that folder.
--compare sets the share of the vectors that a search compares, so that a small corpus stands for a large one.
"""

import argparse
import json
import re
import statistics
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy

from citewiki import Wiki
from citewiki.llm.encoders.embedding import DIMENSIONS, embed
from citewiki.pipeline.locking import reading
from citewiki.search import Scope, nearest, vector_cells
from citewiki.search.passage_reader import PassageReader
from citewiki.search.quantisation import normalised, to_bytes, to_matrix
from citewiki.search.vectors import open_cache

SENTENCES_PER_PASSAGE = 5
TOPICS = 2_000
QUERIES = 40
TIMED_SCANS = 2
HITS = 50


def synthetic_vectors(count):
    random = numpy.random.default_rng(0)
    topics = random.standard_normal((TOPICS, DIMENSIONS), dtype="float32")

    def mix(main_topics):
        other_topics = random.integers(TOPICS, size=len(main_topics))
        noise = random.standard_normal((len(main_topics), DIMENSIONS), dtype="float32")
        return normalised(topics[main_topics] + 0.6 * topics[other_topics] + noise)

    passage_topics = random.integers(TOPICS, size=count // SENTENCES_PER_PASSAGE)
    return mix(passage_topics.repeat(SENTENCES_PER_PASSAGE)), mix(random.integers(TOPICS, size=QUERIES))


def real_vectors(folder, count):
    def column(name, key):
        return [json.loads(line)[key] for line in (folder / name).read_text("utf-8").splitlines()]

    sentences = re.split(r"(?<=[.!?])\s+(?=[A-Z])", " ".join(column("corpus.jsonl", "text")))[:count]
    whole_passages = len(sentences) - len(sentences) % SENTENCES_PER_PASSAGE
    return embed(sentences[:whole_passages]), embed(column("questions.jsonl", "question")[:QUERIES])


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - start


def scan(cache, query):
    rows = cache.db.execute("SELECT digest, vector FROM sentence_vectors").fetchall()
    return nearest._best_cosines(rows, query)


def measure(vault, sentences, queries):
    stored = to_bytes(sentences)
    passages = {}
    for start in range(0, len(stored), SENTENCES_PER_PASSAGE):
        passages[f"{len(passages):016}"] = stored[start : start + SENTENCES_PER_PASSAGE]
    with reading(vault) as view, closing(open_cache(vault, "benchmark")) as cache:
        sql = "INSERT INTO passages (number, source, digest) VALUES (?, 'source', ?)"
        view.index.db.executemany(sql, enumerate(passages))
        with cache.writing():
            cache.add(passages)
            _, build_seconds = timed(vector_cells.update_cells, cache.db)
        reader = PassageReader(view, Scope())
        all_cosines = queries @ to_matrix(stored).T
        recalls = {10: [], HITS: []}
        times = []
        for query, cosines in zip(queries, all_cosines, strict=True):
            exact = (-cosines.reshape(-1, SENTENCES_PER_PASSAGE).max(axis=1)).argsort().tolist()
            numbers, seconds = timed(nearest.nearest_passages, cache, reader, query, HITS)
            times.append(seconds)
            for depth, values in recalls.items():
                values.append(len(set(exact[:depth]) & set(numbers)) / depth)
        scan_seconds = min(timed(scan, cache, query)[1] for query in queries[:TIMED_SCANS])
    print(
        f"{len(stored):,} sentences: recall of the best 10 {statistics.mean(recalls[10]):.2f},"
        f" of the best {HITS} {statistics.mean(recalls[HITS]):.2f};"
        f" search {statistics.median(times) * 1000:.0f} ms, scan {scan_seconds * 1000:.0f} ms,"
        f" building the index {build_seconds:.1f} s (CPU time)",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, nargs="+", default=[30_000, 150_000])
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--compare", type=float, nargs="+", default=[None])
    options = parser.parse_args()
    for count in options.sentences:
        sentences, queries = (
            real_vectors(options.corpus, count) if options.corpus else synthetic_vectors(count)
        )
        for share in options.compare:
            if share:
                vector_cells.FEWEST_VECTORS = 0
                nearest._MOST_PASSAGES_TO_SCAN = 0
                nearest._COMPARISONS_PER_CELL = 0
                nearest._CELLS_AT_ONCE = 1
                nearest._FEWEST_COMPARISONS = share * len(sentences)
            with TemporaryDirectory() as folder:
                measure(Wiki.init(folder, git=False).session.vault, sentences, queries)


if __name__ == "__main__":
    main()
