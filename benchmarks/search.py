"""Recall with no language model, beside BM25 and plain embedding search.

    python benchmarks/search.py --data FOLDER [--work DIR] [--every N] [--only PART ...]

Each set in FOLDER has corpus.jsonl (id, title, text) and questions.jsonl (question, answers, gold). Sets
named xquad-LANGUAGE are parallel. Vaults in --work are kept and used again. With CITEWIKI_LOCAL=off the
figures are those of the base install.

The baselines get citewiki's own terms and model: BM25 over whole passages in SQLite's FTS5, the cosine
of each passage with its title, and the cosine of its best sentence.
"""

import argparse
import json
import sqlite3
import tempfile
from functools import cached_property
from pathlib import Path
from statistics import mean

from citewiki import Wiki
from citewiki.llm import encoders
from citewiki.llm.encoders.embedding import embed
from citewiki.pipeline.locking import reading
from citewiki.search import Meaning, Scope
from citewiki.search.passage_reader import PassageReader, any_of
from citewiki.search.terms import terms
from citewiki.store.vault import Vault

PARTS = ("hops", "languages", "across")


def read_rows(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def ingest_corpus(corpus, root, model="builtin"):
    """Ingest each passage as a source. Return the wiki, and what its ingest reported."""
    Wiki.init(root, git=False)
    for row in corpus:
        text = f"# {row['title']}\n\n{row['text']}\n"
        (root / "raw" / f"{row['id']}.md").write_text(text, encoding="utf-8")
    wiki = Wiki(root, model=model)
    return wiki, wiki.ingest()


def id_of(origin):
    return Path(origin).stem


class Baselines:
    """Each search returns the ids of the best passages."""

    def __init__(self, wiki, corpus, language):
        self.vault = Vault(wiki.root)
        self.corpus = corpus
        self.language = language
        self.db = sqlite3.connect(":memory:")
        self.db.execute("CREATE VIRTUAL TABLE t USING fts5 (id UNINDEXED, words, tokenize = 'ascii')")
        for row in corpus:
            words = " ".join(terms(f"{row['title']} {row['text']}", language))
            self.db.execute("INSERT INTO t VALUES (?, ?)", (str(row["id"]), words))

    def bm25(self, question, limit):
        sql = "SELECT id FROM t WHERE t MATCH ? ORDER BY rank LIMIT ?"
        return [row[0] for row in self.db.execute(sql, (any_of(set(terms(question, self.language))), limit))]

    @cached_property
    def vectors(self):
        return embed([f"{row['title']}: {row['text']}" for row in self.corpus])

    def embedding(self, question, limit):
        order = (-(self.vectors @ embed([question])[0])).argsort()
        return [str(self.corpus[place]["id"]) for place in order[:limit]]

    def sentence_embedding(self, question, limit):
        with reading(self.vault) as view:
            reader = PassageReader(view, Scope())
            nearest = reader.numbered(Meaning(self.vault).closeness(reader, question).nearest(3 * limit))
            return list(dict.fromkeys(id_of(view.source(passage.source).origin) for passage in nearest))[
                :limit
            ]


class Run:
    def __init__(self, data, work, every):
        self.data = data
        self.work = work
        self.every = every

    def wiki(self, name, corpus):
        root = self.work / name
        wiki = Wiki(root, model="builtin") if any(root.glob("text/*")) else ingest_corpus(corpus, root)[0]
        wiki.search("warm up")
        while any("not ready" in note for note in wiki.search_warnings):
            wiki.search("warm up")
        return wiki

    def questions(self, name):
        """--every thins out only the large sets."""
        return read_rows(self.data / name / "questions.jsonl")[
            :: self.every if name.startswith("xquad") else 1
        ]

    def recall(self, name, limit, asked_in=None):
        corpus = read_rows(self.data / name / "corpus.jsonl")
        questions = self.questions(asked_in or name)
        wiki = self.wiki(name, corpus)
        baselines = Baselines(wiki, corpus, name.partition("xquad-")[2] or "en")

        def search_wiki(question, limit):
            return [id_of(hit.origin) for hit in wiki.search(question, limit=limit, by="source")]

        searches = {"BM25": baselines.bm25}
        if encoders.is_installed():
            searches["embedding"] = baselines.embedding
            searches["by sentence"] = baselines.sentence_embedding
        searches["citewiki"] = search_wiki
        figures = []
        for label, search in searches.items():
            recall = mean(share_of_gold(search(row["question"], limit), row) for row in questions)
            figures.append(f"{label} {100 * recall:.1f}")
        title = f"{asked_in} on {name}" if asked_in else name
        print(f"{title}, recall at {limit}, {len(questions)} questions: {', '.join(figures)}", flush=True)


def share_of_gold(ids, question):
    gold = set(map(str, question["gold"]))
    return len(gold.intersection(ids)) / len(gold)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="Ask every Nth XQuAD question.")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    sets = sorted(file.parent.name for file in arguments.data.glob("*/questions.jsonl"))
    parallel = [name for name in sets if name.startswith("xquad-")]
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(arguments.data, arguments.work or Path(scratch), arguments.every)
        for name in sets:
            if "hops" in arguments.only and name not in parallel:
                run.recall(name, 5)
            if "languages" in arguments.only and name in parallel:
                run.recall(name, 1)
            if "across" in arguments.only and name in parallel and name != "xquad-en":
                run.recall(name, 5, asked_in="xquad-en")


if __name__ == "__main__":
    main()
