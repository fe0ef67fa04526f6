"""A fictional page with every form that a writer may use, and the sources behind it."""

from support import scripted
from support.sample_sources import path_of
from support.scripted_sources import file_under

GUIDE = """\
# Crew guide

Zorvane is a ferry that serves the sound. Zorvane was built of oak.

Zorvane carries forty passengers. The tender carries six passengers.

Zorvane burns diesel. The tender burns petrol.

The crew checks the hull before sailing. The crew sounds the bilge with a rod. The crew tests the horn.

The engine is started from the console:

```python
engine = connect("port")

engine.start(choke=True)
```
"""
SURVEY = "# Hull survey\n\nThe oak planks of Zorvane are sound.\n\nZorvane has a bronze rudder.\n"
LATER = "# Paint diary\n\nZorvane was painted blue.\n"

ARTICLE = """\
Zorvane is a ferry on the sound. [@{is a ferry}]
Its hull is of oak, and in good repair. [@{built of oak}, {planks}]

A bronze rudder suits a wooden hull. [~{bronze}, {built of oak}] A rudder steers a boat. [background]

## Boats

| Boat | Seats | Fuel |
|---|---|---|
| Ferry | forty [@{forty}] | diesel [@{burns diesel}] |
| Tender | six | petrol [@{six passengers}, {petrol}] |

## Sailing

1. The crew checks the hull. [@{checks the hull}]
   - A rod sounds the bilge. [@{bilge}]
2. The crew tests the horn. [@{the horn}]

### Starting

The console starts the engine: [@{the console}, {engine.start}]

```python
motor = connect("port")
motor.start(choke=True)
```
"""
READ = file_under("Zorvane")


class WrittenPage:
    """The page Zorvane, written as `ARTICLE` in this vault."""

    def __init__(self, vault, *options):
        self.vault = vault
        sources = [vault.source("guide.md", GUIDE), vault.source("survey.md", SURVEY)]
        scripted.ingest(vault, *sources, *options, read=READ, write=scripted.writing({"Zorvane": ARTICLE}))
        self.path = path_of(vault, "Zorvane")

    @property
    def text(self):
        return self.vault.read(self.path)

    @property
    def body(self):
        return self.text.partition("\n# Zorvane\n")[2]

    @property
    def article(self):
        return self.body.partition("\n## Sources")[0]

    def edit(self, old, new):
        """Change the first place in the body that has these words."""
        head, title, body = self.text.partition("\n# Zorvane\n")
        assert old in body
        self.vault.write(self.path, head + title + body.replace(old, new, 1))

    def add_source(self, write=scripted.write):
        """Ingest one more source, and return the page as its writer was offered it."""
        tasks = scripted.ingest(self.vault, self.vault.source("paint.md", LATER), read=READ, write=write)
        return next(page for page in scripted.offered_pages(tasks) if page["title"] == "Zorvane")
