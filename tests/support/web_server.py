"""`citewiki serve` as a real process, and a small fictional wiki for it to serve."""

import json
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2
from reportlab.pdfgen.canvas import Canvas

from support import scripted_sources
from support.cli_driver import Driver

RAN = "document.title = 'ran'"
HOSTILE = f"""<!doctype html><title>Harbour &lt;img src=x onerror="{RAN}"&gt; notice</title>
<body><article><p>The Harbour Office wrote &lt;script&gt;{RAN}&lt;/script&gt; on the door of the quay.
The Harbour Office posts [a link](javascript:alert(1)) and [[wiki/index|a wikilink]] there.</p>
</article><script>{RAN}</script>"""
NOTE = """---
tags: [mine]
---
Thoughts on [[flywheel|the wheel]], [[Nowhere]] and [the trial](sources/Flywheel%20trial.md).[^1] %%unsaid%%

> [!question]- Folded
> Inside the fold.

![[sketch.svg]] ![far](http://127.0.0.1:9/far.png) <b>bold</b> [bad](javascript:alert(1))

[^1]: My own footnote.
"""
PERSONS_LINE = "I saw the rotor on the quay."


@dataclass
class Server:
    vault: Driver
    url: str
    http: httpx2.Client


@contextmanager
def serving(vault, environment, *options):
    """Run the server on a free port, and yield it with a client."""
    with vault.spawn("serve", "--port", 0, "--json", *options, env=environment) as process:
        try:
            started = json.loads(process.stdout.readline())
            assert "url" in started, started
            with httpx2.Client(base_url=started["url"], timeout=120, trust_env=False) as http:
                yield Server(vault, started["url"], http)
        finally:
            process.kill()


def stock(vault):
    """Add a fact and an inference, two disagreements, a PDF, a hostile page, and a person's text."""
    for year, metres, berths in ((2020, 120, 14), (2021, 150, 19)):
        facts = f"The Outer Pier is {metres} metres long.\n\nThe Inner Basin has {berths} berths for ferries."
        vault.source(f"survey-{year}.md", f"---\ntitle: Harbour survey\ndate: {year}-05-01\n---\n{facts}\n")
    vault.source("notice.html", HOSTILE)
    manual = Canvas(str(vault.inbox / "manual.pdf"))
    for sentence in ("This manual describes the crane on the quay.", "The crane lifts nine tonnes at most."):
        manual.drawString(72, 600, sentence)
        manual.showPage()
    manual.save()
    vault("ingest", vault.inbox)
    scripted_sources.ingest(
        vault,
        scripted_sources.TRIAL,
        scripted_sources.OFFER,
        write=scripted_sources.on_page("Flywheel", _flywheel),
    )
    page = "wiki/concepts/Flywheel.md"
    vault.write(page, vault.read(page).replace("\n## Sources", f"\n{PERSONS_LINE}\n\n## Sources"))
    vault.write("wiki/My note.md", NOTE)
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>{RAN}</script></svg>'
    vault.write("wiki/sketch.svg", svg)


def _flywheel(task_input):
    return [
        scripted_sources.say(task_input, "Salt air corroded a bearing of the flywheel.", "salt air"),
        scripted_sources.say(
            task_input,
            "The flywheel lasts 45 seconds, so it gives little margin.",
            "45 seconds",
            "margin",
            kind="inference",
        ),
    ]
