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
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from statistics import mean

from citewiki.core.records.tasks import Task, Usage
from citewiki.llm import encoders
from citewiki.llm.backends.specs import open_model
from citewiki.llm.parallel import answer_all
from citewiki.llm.retry import Failure
from citewiki.pipeline.write.reply import WriteReply
from search import Baselines, ingest_corpus, read_rows

BUDGETS = (125, 250, 500, 1_000, 2_000)
PROMPT = (
    "Answer `question` from `sources` alone, in a sentence or two, with the keys that it rests on. "
    'Reply with JSON: {"markdown":"…"}'
)


@dataclass(frozen=True)
class GivenAnswer:
    """One method's answer to one question."""

    question: dict
    text: str
    usage: Usage


def count_tokens(text):
    return len(text.encode()) / 4


def total_tokens(usage):
    return usage.prompt_tokens + usage.completion_tokens


def holds_answer(text, question):
    return any(answer.casefold() in text.casefold() for answer in question["answers"])


def sample(folder, most_questions, most_passages):
    """Return passages and questions. The gold passages come first, then others in the corpus's order."""
    questions = read_rows(folder / "questions.jsonl")
    questions = [question for question in questions if question["answers"][0].lower() not in ("yes", "no")]
    questions = questions[:most_questions]
    gold = set()
    for question in questions:
        gold.update(question["gold"])
    corpus = sorted(read_rows(folder / "corpus.jsonl"), key=lambda row: row["id"] not in gold)
    return corpus[: max(most_passages or len(corpus), len(gold))], questions


def retrieve(baselines, question):
    scores = Counter()
    searches = [baselines.bm25]
    if encoders.is_installed():
        searches.append(baselines.embedding)
    for search in searches:
        scores.update({passage: 1 / (60 + rank) for rank, passage in enumerate(search(question, 30))})
    return [passage for passage, _ in scores.most_common()]


def held_at_budgets(passages, question):
    """Return, for each budget, whether the answer is in the leading passages that fit."""
    sizes = list(accumulate(map(count_tokens, passages)))
    flags = []
    for budget in BUDGETS:
        fitting = [passage for passage, size in zip(passages, sizes, strict=True) if size <= budget]
        flags.append(holds_answer(" ".join(fitting), question))
    return flags


def ask_rag(model, question, passages):
    sources = [{"key": f"passage{number}", "text": text} for number, text in enumerate(passages, 1)]
    task_input = {"question": question["question"], "pages": [], "sources": sources}
    (reply,) = answer_all(model, [Task("write", PROMPT, task_input, WriteReply, ())], parallel=1)
    text = "" if isinstance(reply, Failure) else reply.content.get("markdown", "")
    return GivenAnswer(question, text, reply.usage)


def measure(arguments, root):
    corpus, questions = sample(arguments.data / arguments.set, arguments.questions, arguments.passages)
    texts = {str(row["id"]): f"{row['title']}: {row['text']}" for row in corpus}
    wiki, ingested = ingest_corpus(corpus, root, arguments.model)
    baselines = Baselines(wiki, corpus, arguments.set.partition("xquad-")[2] or "en")
    model = None if arguments.model == "builtin" else open_model(arguments.model)
    held = {"citewiki": [], "RAG": []}
    answers = {"citewiki": [], "RAG": []}
    for question in questions:
        wording = question["question"]
        passages = [texts[passage] for passage in retrieve(baselines, wording)]
        entries = re.split(r"\n\n(?=\[\d+\] )", wiki.context(wording, tokens=2 * BUDGETS[-1]).text)
        held["citewiki"].append(held_at_budgets(entries, question))
        held["RAG"].append(held_at_budgets(passages, question))
        answer = wiki.query(wording)
        text = " ".join(statement.text for statement in answer.statements)
        answers["citewiki"].append(GivenAnswer(question, text, answer.usage))
        if model:
            answers["RAG"].append(ask_rag(model, question, passages[: arguments.top]))
    curves = {}
    for name, flags in held.items():
        curves[name] = [100 * mean(at_one_budget) for at_one_budget in zip(*flags, strict=True)]
    corpus_tokens = sum(map(count_tokens, texts.values()))
    print(f"{len(questions)} questions on {len(corpus)} passages of {corpus_tokens:,.0f} tokens")
    return curves, answers, total_tokens(ingested.usage), corpus_tokens


def report(curves, answers, ingest, corpus_tokens):
    """Print the figures, and return each method's tokens at the start and for each question."""
    for name, curve in curves.items():
        points = ", ".join(
            f"{share:.0f}% at {budget:,}" for budget, share in zip(BUDGETS, curve, strict=True)
        )
        print(f"{name}: the material holds the answer, by tokens: {points}")
    per_question = {}
    for name, given_answers in answers.items():
        if not given_answers:
            continue
        per_question[name] = mean(total_tokens(answer.usage) for answer in given_answers)
        share_right = mean(holds_answer(answer.text, answer.question) for answer in given_answers)
        answer_tokens = mean(count_tokens(answer.text) for answer in given_answers)
        longest_prompt = max(answer.usage.prompt_tokens for answer in given_answers)
        print(
            f"{name}: {share_right:.0%} right, in answers of {answer_tokens:.0f} tokens; "
            f"{per_question[name]:,.0f} tokens a question, at most {longest_prompt:,} in prompts"
        )
    if "RAG" not in per_question:
        return {}
    per_question["Everything in the prompt"] = corpus_tokens
    print(f"Ingest: {ingest:,} tokens")
    for name in list(per_question)[1:]:
        saving = per_question[name] - per_question["citewiki"]
        ratio = per_question["citewiki"] / per_question[name]
        when = f"after {ingest / saving:,.0f} questions" if saving > 0 else "never"
        print(f"Against {name}: a question costs {ratio:.2f} times; ingest pays off {when}")
    return {name: (ingest if name == "citewiki" else 0, cost) for name, cost in per_question.items()}


def plot(curves, costs, caption, file):
    from matplotlib import pyplot, ticker

    pyplot.rcParams.update({"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False})
    figure, axes = pyplot.subplots(1, 1 + bool(costs), figsize=(10, 3.8), squeeze=False, layout="constrained")
    left = axes[0][0]
    right = axes[0][-1]
    for name, curve in curves.items():
        left.plot(BUDGETS, curve, marker="o", label=name)
    left.set(title="The material holds the answer", xlabel="Tokens of material", ylabel="% of questions")
    left.set(xscale="log", ylim=(0, 102))
    left.set_xticks(BUDGETS, [f"{budget:,}" for budget in BUDGETS])
    left.xaxis.set_minor_locator(ticker.NullLocator())
    left.legend(frameon=False, loc="lower right")
    counts = [10 ** (step / 10) for step in range(41)]
    for name, (start, per_question) in costs.items():
        right.loglog(counts, [start + per_question * count for count in counts], label=name)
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
