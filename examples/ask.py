"""Ask a wiki a question through the Python API: ask.py VAULT [QUESTION]."""

import sys

from citewiki import Wiki


def main(vault: str, question: str = "") -> None:
    wiki = Wiki(vault, model="builtin")
    subjects = [page for page in wiki.pages() if page.type in ("concept", "entity")]
    if not question and subjects:
        question = f"What is {max(subjects, key=lambda page: len(page.origins)).title}?"
    answer = wiki.query(question or "What are these sources about?")
    print(f"\n{question}\n")
    for statement in answer.statements:
        print(f"  {statement.text}")
        for citation in statement.citations:
            print(f"    {citation.title}: {citation.location}")
    if not answer.statements:
        print("  No passage fits that well.")


if __name__ == "__main__":
    main(*sys.argv[1:])
