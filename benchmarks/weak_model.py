"""What the gate makes of a weak model: what it left out and why, and what it let in.

    llama-server -m MODEL.gguf -t 1 -np 1 -c 4096 -n 700 --seed 1
    python benchmarks/weak_model.py --model openai:local --base-url http://127.0.0.1:8080/v1 [--data FOLDER]

With a very weak model, `read` files nothing that could be written about. Then save the model with
`citewiki config` instead, set `model.read` to builtin, and read `left_out` in the ingest's JSON.

Without FOLDER it reads two short notes, which are fiction. Each accepted statement is printed with the
quotes that it cites: whether they support it is for a reader to say, since the gate cannot judge itself.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from citewiki.store import ledger
from citewiki.store.vault import Vault

ONE_SLOW_CALL = ("--parallel", "1", "--timeout", "1800")
NOTES = {
    "ferry.md": """# The Marlow ferry

The Marlow ferry has crossed Kessock Sound since 1962. It carries 40 passengers and no cars.
In 2019 Ines Varga replaced its diesel engine with an electric motor.
The refit cut the crossing to 12 minutes.
""",
    "harbour.md": """# Tern Harbour

Tern Harbour is the northern landing of the Marlow ferry. Its pier is 85 metres long.
A storm closed the harbour for three weeks in 2021. The harbour does not sell fuel.
""",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", required=True)
    parser.add_argument("--base-url")
    parser.add_argument("--data", type=Path, help="a folder of short sources")
    parser.add_argument("--keep", type=Path, help="make the vault in this new folder, and leave it there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        vault = (options.keep or Path(scratch, "vault")).resolve()
        sources = options.data.resolve() if options.data else write_notes(Path(scratch, "notes"))
        address = ["--base-url", options.base_url] if options.base_url else []
        run_citewiki(Path(scratch), "init", str(vault))
        result = run_citewiki(
            vault, "ingest", str(sources), "--model", options.model, *ONE_SLOW_CALL, *address
        )
        report(vault, result)


def write_notes(folder: Path) -> Path:
    folder.mkdir()
    for name, text in NOTES.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def run_citewiki(folder: Path, *arguments: str) -> dict:
    command = [sys.executable, "-m", "citewiki", *arguments, "--json"]
    result = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)
    if "error" in result:
        sys.exit(result["error"]["message"])
    return result


def report(vault: Path, result: dict) -> None:
    for source in result["sources"]:
        print(f"{source['state']}: {Path(source['origin']).name} {source['error'] or ''}")
    for entry in result["left_out"]:
        print(f"\nleft out of {entry['page']}: {entry['text']}\n    because {entry['reason']}")
    accepted = print_accepted(vault)
    print(f"\nstatements accepted: {accepted}, left out: {len(result['left_out'])}")
    print(f"usage: {result['usage']}")
    print(f"verify passes: {run_citewiki(vault, 'verify')['ok']}")


def print_accepted(vault: Path) -> int:
    accepted = 0
    for page in ledger.pages(Vault.find(vault)):
        quotes = {quote.id: quote.text for quote in page.quotes}
        for statement in page.statements:
            accepted += 1
            print(f"\naccepted in {page.path} ({statement.kind}): {statement.text}")
            for cited in statement.cites:
                print(f"    cites: {quotes[cited]}")
    return accepted


if __name__ == "__main__":
    main()
