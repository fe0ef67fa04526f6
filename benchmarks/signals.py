"""What each signal of the keyword ranking is worth, on the questions that its weight was not tuned on.

    python benchmarks/signals.py --data FOLDER --work DIR [--half tuning]

FOLDER and the vaults in DIR are those of search.py. The odd-numbered questions of each multi-hop set are the
tuning half, and the even-numbered ones are the unseen half. Choose weights on the tuning half alone. The
table gives recall at 5, with each signal turned off in turn. No local model takes part.
"""

import argparse
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import regex

from citewiki.pipeline.locking import reading
from citewiki.search import Scope, hops, keywords, question, ranking, word_order
from citewiki.search.passage_reader import PassageReader
from citewiki.store.vault import Vault
from search import id_of, ingest_corpus, read_rows, share_of_gold

SETS = ("hotpotqa", "musique")
FIRST_QUESTION = {"tuning": 0, "unseen": 1}
RANKS = 5
find_links = hops.links_from


@cache
def cached_links(reader, parsed, passage, *, only_successors):
    """Following links is most of the work, and no weight changes where they lead."""
    return list(find_links(reader, parsed, passage, only_successors=only_successors))


def links_of_equal_rarity(*arguments, **options):
    return [replace(link, rarity=1) for link in cached_links(*arguments, **options)]


TURNED_OFF = {
    "nothing": nullcontext(),
    "links to a title": patch.dict(ranking._LINK_WEIGHTS, {"names": 0}),
    "links to a passage that opens with a name": patch.dict(ranking._LINK_WEIGHTS, {"is about": 0}),
    "the rarity of a link's name": patch.object(hops, "links_from", links_of_equal_rarity),
    "words that better passages lack": patch.object(ranking, "_NEW_WORDS_WEIGHT", 0),
    "weaker links from later passages": patch.object(ranking, "_DECAY_PER_PASSAGE", 1),
    "a title in the question": patch.object(ranking, "_NAMED_SOURCE_WEIGHT", 0),
    "BM25's b at 0.5, not 0.75": patch.object(keywords, "_LENGTH_BIAS", 0.75),
    "capitals in the question": patch.object(question, "_NAME", regex.compile("(?!)")),
    "pairs of words in order": patch.object(word_order, "_PAIRS_WEIGHT", 0),
}


def best_ids(reader, text):
    """Return the sources that `search --by source` gives first."""
    ids = {}
    parsed = question.parse(reader.view, text)
    for ranked in ranking.Ranking(reader, parsed, None).best(one_per_source=True):
        ids[id_of(reader.view.source(ranked.passage.source).origin)] = None
        if len(ids) == RANKS:
            break
    return ids


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--half", choices=FIRST_QUESTION, default="unseen")
    arguments = parser.parse_args()
    hops.links_from = cached_links
    keywords.candidates = cache(keywords.candidates)
    for name in SETS:
        root = arguments.work / name
        if not root.exists():
            ingest_corpus(read_rows(arguments.data / name / "corpus.jsonl"), root)
        questions = read_rows(arguments.data / name / "questions.jsonl")[FIRST_QUESTION[arguments.half] :: 2]
        with reading(Vault(root)) as view:
            reader = PassageReader(view, Scope(prose=False))
            for signal, turned_off in TURNED_OFF.items():
                with turned_off:
                    recall = mean(share_of_gold(best_ids(reader, row["question"]), row) for row in questions)
                print(f"{name}, without {signal}: {100 * recall:.1f}", flush=True)


if __name__ == "__main__":
    main()
