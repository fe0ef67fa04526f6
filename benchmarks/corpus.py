"""A seeded corpus of short, made-up sources, whose subjects are as skewed as real ones.

    python benchmarks/corpus.py FOLDER --sources 6000

Subjects follow Zipf's law, and their number grows with the corpus, so the busiest has a claim in about every
fourth source. A smaller corpus is the start of a larger one. All of it is fiction.
"""

import argparse
import itertools
import random
from pathlib import Path

from wordfreq import top_n_list

SYLLABLES = ["".join(letters) for letters in itertools.product("bdfgklmnprtvz", "aeiou", ("", "l", "n", "r"))]
KINDS = ("Works", "Protocol", "Institute", "Valley", "Method", "Engine", "Harbour", "Archive")
WORDS = [word for word in top_n_list("en", 12_000)[400:] if word.isalpha() and len(word) > 3]
VERBS = "repaired ordered tested replaced measured shipped inspected built sold borrowed".split()  # noqa: SIM905
NEW_SUBJECT = 0.12
"""The chance that a mention is of a subject that no earlier source named."""


def subject_name(number):
    rng = random.Random(number)
    return f"{''.join(rng.choices(SYLLABLES, k=3)).title()} {rng.choice(KINDS)}"


def random_subject(rng, position):
    """Choose a subject's name. Rank r among the subjects so far has a chance of about 1/r."""
    known_count = 20 + position // 4
    if rng.random() < NEW_SUBJECT:
        return subject_name(known_count)
    return subject_name(int((known_count + 1) ** rng.random()) - 1)


def random_words(rng, count):
    """Choose words by Zipf's law too, so that common words are in very many sources."""
    return " ".join(WORDS[int(len(WORDS) ** rng.random() ** 0.6) - 1] for _ in range(count))


def random_sentence(rng, one, other):
    verb = rng.choice(VERBS)
    count = rng.randrange(2, 900)
    year = rng.randrange(1950, 2026)
    first, second, third = (random_words(rng, rng.randrange(1, 4)) for _ in range(3))
    return rng.choice(
        (
            f"{one} {verb} {count} {first} of the {second} for {other}, which is a {third}.",
            f"In {year}, {one} {verb} the {first} and the {second} on a {third} with {other}.",
            f"{one} is a {first} that is known for the {second} that it {verb} as {third}.",
            f"The {first} that {one} {verb} had a {second} of {third}, which surprised {other}.",
        )
    )


def source_text(position, seed=1, about=()):
    """Return the text of one source. `about` names subjects that it must speak of."""
    rng = random.Random(f"{seed} {position}")
    main, *others = [*about, *(random_subject(rng, position) for _ in range(3 - len(about)))]
    title = f"{main}: {random_words(rng, 2)}, report {position + 1}"
    pairs = itertools.cycle([(main, others[0]), (others[0], others[1]), (main, others[1]), (others[1], main)])
    text = " ".join(random_sentence(rng, *next(pairs)) for _ in range(rng.randrange(4, 8)))
    date = f"{rng.randrange(2000, 2026)}-{rng.randrange(1, 13):02}"
    return f"---\ndate: {date}\n---\n\n# {title}\n\n{text}\n"


def write(folder, positions, seed=1, about=()):
    """Write the sources at these positions of the corpus, and return their files."""
    files = [folder / f"{position // 1000:03}" / f"report-{position + 1}.md" for position in positions]
    for position, file in zip(positions, files, strict=True):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(source_text(position, seed, about), encoding="utf-8")
    return files


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sources", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    write(options.folder, range(options.sources), options.seed)
