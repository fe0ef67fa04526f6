"""How much an agent is sent for one source that goes into five existing pages of 900 words.

    python benchmarks/agent_mode.py NEW_SOURCE OLD_SOURCE... [--rewritten 0.13]

The agent is a script, so this measures the protocol and not a model. It reads by filing every third
sentence under one of five subjects. Each of its passages repeats one sentence of a source and cites two.
For the new source it rewords a share of each page's old passages, and adds 200 words to each page, a source
page of 150 words, and 60 words to the overview. Its judge passes everything. Every byte that the commands
print is counted.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from click.testing import CliRunner

from citewiki import Wiki
from citewiki.interfaces.cli import main as citewiki

SUBJECTS = ("Archive layout", "Build step", "Installer", "Metadata", "Package index")
OLD_WORDS = {"subject": 900, "source": 150, "overview": 400}
ADDED_WORDS = {"subject": 200, "source": 150, "overview": 60}
SENTENCE = re.compile(r"\[(\d+)\] ([^\n]*?)(?= \[\d+\] |$)", re.MULTILINE)
PASSAGE = re.compile(r"^.* \[@[^\]]+\]$", re.MULTILINE)


class ScriptedAgent:
    def __init__(self, words, rewritten):
        self.words = words
        self.rewritten = rewritten

    def reply(self, task):
        if task.kind == "read":
            return self.read(task.input)
        if task.kind == "write" and "problems" not in task.input:
            return self.write(task.input)
        if task.kind == "check":
            return {"unsupported": [], "cleared": [entry["id"] for entry in task.input["statements"]]}
        return {}

    def read(self, task_input):
        claims = []
        for index, sentence in enumerate(task_input["sentences"][::3]):
            claims.append({"sentences": [sentence["n"]], "about": [SUBJECTS[index % len(SUBJECTS)]]})
        return {"subjects": [{"name": name} for name in SUBJECTS], "claims": claims}

    def write(self, task_input):
        unused = passages_from(task_input["sources"])
        pages = []
        for page in task_input["pages"]:
            kind = page["type"] if page.get("type") in self.words else "subject"
            passages = self.reworded(PASSAGE.findall(page["markdown"]))
            words = 0
            while unused and words < self.words[kind]:
                passages.append(unused.pop(0))
                words += len(passages[-1].split()) - 1
            pages.append("\n\n".join([f"# {page['title']}", *passages]))
        return {"markdown": "\n\n".join(pages)}

    def reworded(self, passages):
        result = []
        for index, passage in enumerate(passages):
            is_chosen = int((index + 1) * self.rewritten) > int(index * self.rewritten)
            result.append(f"So: {passage}" if is_chosen else passage)
        return result


def passages_from(sources):
    """Return a passage for each sentence of ordinary length. It also cites the sentence that follows."""
    passages = []
    for source in sources:
        sentences = dict(SENTENCE.findall(source["text"]))
        for number, text in sentences.items():
            if str(int(number) + 1) in sentences and 10 <= len(text.split()) <= 45 and text[0].isalpha():
                literal = re.sub(r"[\\`*_\[\]<>|$#&!]", r"\\\g<0>", text)
                passages.append(f"{literal} [@{source['key']}:{number}-{int(number) + 1}]")
    return passages


def run(vault, *arguments, stdin=None):
    result = CliRunner().invoke(citewiki, ["--vault", vault, *map(str, arguments)], input=stdin)
    assert result.exit_code in (0, 3), result.output
    return result.output


def with_further_parts(vault, reader, kinds, printed):
    outputs = [(reader, kinds, printed)]
    while rest := re.search(r"Read the rest before you answer: citewiki (.*)", printed):
        printed = run(vault, *rest[1].split())
        outputs.append((reader, f"{kinds}, further part", printed))
    return outputs


def ingest(vault, sources, agent, flags=()):
    """Return the outputs, each with its reader and the kinds of task in it, and the number of rounds."""
    wiki = Wiki(vault)
    outputs = []
    rounds = 0
    printed = run(vault, "ingest", *sources, "--model", "agent") + run(vault, "tasks", "take", *flags)
    while tasks := re.findall(r"^## Task (\S+) \((\w+)", printed, re.MULTILINE):
        rounds += 1
        outputs += with_further_parts(vault, "agent", ", ".join(kind for _, kind in tasks), printed)
        for command in re.findall(r"fresh subagent: run `citewiki (.*?)`", printed):
            outputs += with_further_parts(vault, "subagent", "check", run(vault, *command.split()))
        replies = {task_id: agent.reply(wiki.open_task(task_id)) for task_id, _ in tasks}
        printed = run(vault, "tasks", "answer", "-", *flags, stdin=json.dumps(replies))
    assert "No task is left" in printed, printed
    return [*outputs, ("agent", "the final report", printed)], rounds


def page_words(vault):
    wiki = Wiki(vault)
    counts = []
    for subject in SUBJECTS:
        passages = PASSAGE.findall(wiki.show(subject, draft=True))
        counts.append(sum(len(passage.split()) - 1 for passage in passages))
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("new", type=Path)
    parser.add_argument("old", type=Path, nargs="+")
    parser.add_argument("--rewritten", type=float, default=0.13, help="The share of old passages.")
    parser.add_argument("--whole", action="store_true", help="Send each task in full, for comparison.")
    parser.add_argument("--no-subagent", action="store_true", help="The agent answers `check` itself.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as vault:
        Wiki.init(vault, git=False)
        ingest(vault, options.old, ScriptedAgent(OLD_WORDS, 0))
        print(f"Words on the five pages before: {page_words(vault)}")
        agent = ScriptedAgent(ADDED_WORDS, options.rewritten)
        flags = []
        if options.whole:
            flags.append("--whole")
        if not options.no_subagent:
            flags.append("--delegate-checks")
        outputs, rounds = ingest(vault, [options.new], agent, flags)
        print(f"Words on the five pages after: {page_words(vault)}")
    source_bytes = options.new.stat().st_size
    totals = {"agent": 0, "subagent": 0}
    for reader, kinds, text in outputs:
        totals[reader] += len(text.encode())
        print(f"{len(text.encode()):7,} bytes to the {reader}: {kinds}")
    for reader, size in (totals | {"both": sum(totals.values())}).items():
        print(f"{reader}: {size:,} bytes, {size / source_bytes:.2f} times the source's {source_bytes:,}")
    print(f"{rounds} rounds of replies, and {len(outputs)} outputs")


if __name__ == "__main__":
    main()
