"""The wiki against retrieval (RAG), and against sending everything: answers, tokens and payback.

    python benchmarks/wiki_vs_rag.py --data FOLDER [--set hotpotqa] [--model M] [--plot FILE.svg]

One model answers the same questions over the same passages. RAG gives it the best passages whole, by BM25
and embeddings fused by rank, in one call with no gate. An answer is right if it holds a gold answer, so
read its length beside it; yes-or-no questions are left out. Sending everything is counted, not run.

Whatever the model, it also measures how often the material for a prompt holds the answer at each budget.
"""

import argparse
import re
import tempfile
from collections import Counter
from itertools import accumulate
from pathlib import Path
from statistics import mean

from citewiki.core.records.tasks import Task
from citewiki.llm import backends, encoders
from citewiki.pipeline.write.reply import WriteReply
from search import Baselines, rows, vault_of

BUDGETS = (125, 250, 500, 1_000, 2_000)
PROMPT = (
    "Answer `question` from `sources` alone, in a sentence or two, with the keys that it rests on. "
    'Reply with JSON: {"markdown":"…"}'
)


def tokens(text):
    return len(text.encode()) / 4


def spent(usage):
    return usage.prompt_tokens + usage.completion_tokens


def holds(text, question):
    return any(answer.casefold() in text.casefold() for answer in question["answers"])


def sample(folder, most_questions, most_passages):
    """The gold passages of the questions, and then others in the corpus's order."""
    questions = [q for q in rows(folder / "questions.jsonl") if q["answers"][0].lower() not in ("yes", "no")]
    questions = questions[:most_questions]
    gold = {passage for question in questions for passage in question["gold"]}
    corpus = sorted(rows(folder / "corpus.jsonl"), key=lambda row: row["id"] not in gold)
    return corpus[: max(most_passages or len(corpus), len(gold))], questions


def retrieved(baselines, question):
    scores = Counter()
    for search in (baselines.bm25, baselines.embedding)[: 1 + encoders.is_installed()]:
        scores.update({passage: 1 / (60 + rank) for rank, passage in enumerate(search(question, 30))})
    return [passage for passage, _ in scores.most_common()]


def held_at_budgets(pieces, question):
    """Whether the answer is in the leading pieces that fit."""
    sizes = list(accumulate(map(tokens, pieces)))
    fitting = ([own for own, size in zip(pieces, sizes, strict=True) if size <= room] for room in BUDGETS)
    return [holds(" ".join(own), question) for own in fitting]


def ask_rag(model, question, passages):
    sources = [{"key": f"passage{number}", "text": text} for number, text in enumerate(passages, 1)]
    task = Task("write", PROMPT, {"question": question, "pages": [], "sources": sources}, WriteReply, ())
    (reply,) = backends.answer_all(model, [task], parallel=1)
    return "" if isinstance(reply, backends.Failure) else reply.content.get("markdown", ""), reply.usage


def measure(arguments, root):
    corpus, questions = sample(arguments.data / arguments.set, arguments.questions, arguments.passages)
    texts = {str(row["id"]): f"{row['title']}: {row['text']}" for row in corpus}
    wiki, ingested = vault_of(corpus, root, arguments.model)
    baselines = Baselines(wiki, corpus, arguments.set.partition("xquad-")[2] or "en")
    model = None if arguments.model == "builtin" else backends.open_model(arguments.model)
    held, answers = {"citewiki": [], "RAG": []}, {"citewiki": [], "RAG": []}
    for question in questions:
        asked = question["question"]
        passages = [texts[passage] for passage in retrieved(baselines, asked)]
        entries = re.split(r"\n\n(?=\[\d+\] )", wiki.context(asked, tokens=2 * BUDGETS[-1]).text)
        held["citewiki"].append(held_at_budgets(entries, question))
        held["RAG"].append(held_at_budgets(passages, question))
        answer = wiki.query(asked)
        answers["citewiki"].append((" ".join(own.text for own in answer.statements), answer.usage, question))
        if model:
            answers["RAG"].append((*ask_rag(model, asked, passages[: arguments.top]), question))
    curves = {name: [100 * mean(own) for own in zip(*flags, strict=True)] for name, flags in held.items()}
    everything = sum(map(tokens, texts.values()))
    print(f"{len(questions)} questions on {len(corpus)} passages of {everything:,.0f} tokens")
    return curves, answers, spent(ingested.usage), everything


def report(curves, answers, ingest, everything):
    """Returns, for each way, the tokens that it costs at the start and for each question."""
    for name, curve in curves.items():
        points = ", ".join(f"{share:.0f}% at {room:,}" for room, share in zip(BUDGETS, curve, strict=True))
        print(f"{name}: the material holds the answer, by tokens: {points}")
    each = {}
    for name, own in ((name, own) for name, own in answers.items() if own):
        each[name] = mean(spent(usage) for _, usage, _ in own)
        right = mean(holds(text, question) for text, _, question in own)
        print(
            f"{name}: {right:.0%} right, in answers of "
            f"{mean(tokens(text) for text, _, _ in own):.0f} tokens; {each[name]:,.0f} tokens a question, "
            f"at most {max(usage.prompt_tokens for _, usage, _ in own):,} in prompts"
        )
    if "RAG" not in each:
        return {}
    each["Everything in the prompt"] = everything
    print(f"Ingest: {ingest:,} tokens")
    for name in list(each)[1:]:
        saving, ratio = each[name] - each["citewiki"], each["citewiki"] / each[name]
        when = f"after {ingest / saving:,.0f} questions" if saving > 0 else "never"
        print(f"Against {name}: a question costs {ratio:.2f} times; ingest pays off {when}")
    return {name: (ingest * (name == "citewiki"), cost) for name, cost in each.items()}


def plot(curves, costs, caption, file):
    from matplotlib import pyplot, ticker

    pyplot.rcParams.update({"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False})
    figure, axes = pyplot.subplots(1, 1 + bool(costs), figsize=(10, 3.8), squeeze=False, layout="constrained")
    left, right = axes[0][0], axes[0][-1]
    for name, curve in curves.items():
        left.plot(BUDGETS, curve, marker="o", label=name)
    left.set(title="The material holds the answer", xlabel="Tokens of material", ylabel="% of questions")
    left.set(xscale="log", ylim=(0, 102))
    left.set_xticks(BUDGETS, [f"{room:,}" for room in BUDGETS])
    left.xaxis.set_minor_locator(ticker.NullLocator())
    left.legend(frameon=False, loc="lower right")
    counts = [10 ** (step / 10) for step in range(41)]
    for name, (start, each) in costs.items():
        right.loglog(counts, [start + each * count for count in counts], label=name)
    if costs:
        right.set(title="Tokens in all, with ingest", xlabel="Questions asked")
        right.xaxis.set_major_formatter("{x:,.0f}")
        right.yaxis.set_major_formatter(ticker.EngFormatter())
        right.legend(frameon=False)
    figure.supxlabel(caption, fontsize="small")
    figure.savefig(file, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--set", default="hotpotqa")
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--passages", type=int, help="Fewer than the whole corpus.")
    parser.add_argument("--top", type=int, default=5, help="Passages for RAG's answer.")
    parser.add_argument("--work", type=Path, help="A new folder for the vault, which is then kept.")
    parser.add_argument("--plot", type=Path, help="Needs matplotlib.")
    parser.add_argument("--caption", default="")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        curves, *figures = measure(arguments, arguments.work or Path(scratch))
    costs = report(curves, *figures)
    if arguments.plot:
        plot(curves, costs, arguments.caption, arguments.plot)


if __name__ == "__main__":
    main()
