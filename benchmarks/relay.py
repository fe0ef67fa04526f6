"""A `command:` model that hands each task to a model which has no API here, through files.

    citewiki config timeout 3600
    citewiki ingest FILE --model "command:python benchmarks/relay.py FOLDER"
    python benchmarks/relay.py FOLDER --report VAULT

A task appears as FOLDER/NAME.task.txt. Give that file, and nothing else, to a fresh model, and have it
save its reply as FOLDER/NAME.reply.json. A reply that is there already is used at once, so a finished
folder replays its run. The report sets the size of all prompts against that of the sources' text.
"""

import hashlib
import json
import sys
import time
from collections import Counter
from pathlib import Path


def prompt_of(task: dict) -> str:
    """Return all that a provider would be sent."""
    parts = (task["input"], task["reply_schema"])
    task_input, schema = (json.dumps(part, ensure_ascii=False, separators=(",", ":")) for part in parts)
    return f"{task['instructions']}\n\n{schema}\n\n{task_input}"


def relay(folder: Path) -> None:
    task = json.loads(sys.stdin.buffer.read())
    kind = "repair" if "problems" in task["input"] else task["kind"]
    name = f"{kind}-{hashlib.sha256(prompt_of(task).encode()).hexdigest()[:8]}"
    readable = json.dumps(task["input"], ensure_ascii=False, indent=1)
    schema = json.dumps(task["reply_schema"])
    text = f"{task['instructions']}\n\nReply schema: {schema}\n\nInput:\n{readable}\n"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.task.txt").write_text(text, encoding="utf-8")
    with (folder / "calls.jsonl").open("a", encoding="utf-8") as calls:
        calls.write(json.dumps({"name": name, "kind": kind, "characters": len(prompt_of(task))}) + "\n")
    reply = folder / f"{name}.reply.json"
    while not (reply.exists() and reply.stat().st_size):
        time.sleep(1)
    sys.stdout.buffer.write(reply.read_bytes())


def report(folder: Path, vault: Path) -> None:
    calls = {}
    for line in (folder / "calls.jsonl").read_text(encoding="utf-8").splitlines():
        call = json.loads(line)
        calls[call["name"]] = call
    source_characters = 0
    for record in vault.glob("ledger/texts/*/*.json"):
        for block in json.loads(record.read_bytes())["blocks"]:
            source_characters += sum(len(sentence) + 1 for sentence in block["sentences"])
    characters = Counter()
    tasks = Counter()
    for call in calls.values():
        characters[call["kind"]] += call["characters"]
        tasks[call["kind"]] += 1
    print(f"sources: {source_characters:,} characters")
    for kind, size in characters.items():
        print(f"{kind}: {tasks[kind]} tasks, {size / source_characters:.2f} times the sources")
    print(f"all: {tasks.total()} tasks, {characters.total() / source_characters:.2f} times the sources")


if __name__ == "__main__":
    if "--report" in sys.argv:
        report(Path(sys.argv[1]), Path(sys.argv[3]))
    else:
        relay(Path(sys.argv[1]))
