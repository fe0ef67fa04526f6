"""What a user does next. Each function gives a command, or None if the wiki has nothing for it."""

import json
import random
import secrets
from dataclasses import dataclass

from invariants.histories import NAMES, SHAPES
from support import scripted

ADDRESS = "odile@harbour.example"
"""It stands in masked sources alone."""
_ids = random.Random()


def token_hex(size=None, real=secrets.token_hex):
    """The few ids that citewiki draws at random must be equal in both runs of a step."""
    return real(size) if size else _ids.randbytes(32).hex()


@dataclass(frozen=True)
class Operation:
    name: str
    words: tuple
    seed: float = 0

    def __str__(self):
        return " ".join(map(str, self.words))

    def perform(self, vault, *options):
        """The last command's result. An agent goes on until the work has landed, or a command fails."""
        _ids.seed(self.seed)
        done = vault(*self.words, *options, status=None)
        while self.name == "agent" and done.status in (0, 3):
            done = vault("tasks", "next", status=None)
            if done.status not in (0, 3) or not (task := done["task"]):
                break
            reply = json.dumps(scripted.reply(task))
            done = vault.plain("tasks", "submit", task["id"], "-", "--json", stdin=reply, status=None)
        return done


class Choices:
    def __init__(self, world, dice):
        self.world, self.vault, self.dice = world, world.vault, dice
        self.pages = self.vault("pages")["pages"]
        self.subjects = [p["path"] for p in self.pages if p["type"] in ("concept", "entity") and p["origins"]]
        self.sources = [p["origins"][0] for p in self.pages if p["type"] == "source" and p["origins"]]
        self.waiting = sorted(own["id"] for own in world.proposals if not own.get("rejected_by"))

    def one(self, items):
        return self.dice.choice(items) if items else None

    def write(self, origin=None, extra=""):
        """A new source, in the vault or beside it, or a new version of one."""
        world, dice = self.world, self.dice
        if origin is None:
            world.made += 1
            origin = f"{dice.choice(['raw', self.vault.inbox])}/note-{world.made}.md"
            world.markers[origin] = "xq" + "".join(dice.choices("bdfgkpvz", k=8))
        lines = [dice.choice(SHAPES[:5]).format(*dice.sample(NAMES, 2)) for _ in range(2)]
        lines += [f"{dice.choice(NAMES[:2])} is {dice.randrange(20, 90)} metres long."]
        lines += [f"{dice.choice(NAMES)} carries the cargo {world.markers[origin]} to the island.", extra]
        head = f"---\ntitle: Report {world.markers[origin]}\ndate: {dice.randrange(2001, 2020)}-05-01\n---\n"
        (self.vault.root / origin).write_text(head + "\n\n".join(lines), encoding="utf-8")
        return origin

    def ingest(self):
        return "ingest", self.write(), *self.world.model

    def ingest_several(self):
        return "ingest", self.write(), self.write(), *self.world.model

    def ingest_edit(self):
        own = self.one([own for own in self.sources if own in self.world.markers])
        return own and ("ingest", self.write(own), *self.world.model)

    def ingest_closed(self):
        return "ingest", self.write(), "--access", "hr", *self.world.model

    def ingest_masked(self):
        return (
            "ingest",
            self.write(extra=f"Zorvane is booked at {ADDRESS} daily."),
            "--mask",
            *self.world.model,
        )

    def agent(self):
        return "ingest", self.write(), "--model", "agent"

    def remove(self):
        return "remove", self.one(self.sources)

    def erase(self):
        return "remove", self.one([own for own in self.sources if own in self.world.markers]), "--erase"

    def undo(self):
        return ("undo",)

    def merge(self):
        return len(self.subjects) > 1 and ("merge", *self.dice.sample(self.subjects, 2))

    def split(self):
        page = self.one([page for page in self.pages if page["path"] in self.subjects and page["aliases"]])
        return page and ("split", page["path"], page["aliases"][0])

    def rename(self):
        return "rename", self.one(self.subjects), f"Vessel {self.dice.randrange(999)}"

    def alias(self):
        return "alias", self.one(self.subjects), f"Hull {self.dice.randrange(999)}"

    def retract(self):
        return "retract", self.one([own["id"] for own in self.vault("claims")["claims"]])

    def mark(self):
        return "mark", self.one(self.sources), self.dice.choice(["--superseded", "--less-trusted"])

    def revoke(self):
        known = sorted(own["id"] for own in self.vault("decisions")["decisions"])
        return "decisions", "revoke", self.one(known)

    def settle(self):
        known = [own["id"] for own in self.vault("conflicts")["conflicts"]]
        return "conflicts", self.dice.choice(["settle", "dismiss"]), self.one(known)

    def compare(self):
        return len(self.subjects) > 1 and ("compare", *self.dice.sample(self.subjects, 2), *self.world.model)

    def steer(self):
        return "steer", self.one(self.subjects), "Say what it carries first.", *self.world.model

    def refresh(self):
        return "refresh", *self.world.model

    def save_answer(self):
        return "query", f"How long is {self.dice.choice(NAMES[:2])}?", "--save", *self.world.model

    def remember(self):
        return "remember", f"Tarnwick was painted {self.dice.randrange(2, 99)} times in all."

    def access(self):
        source = self.one(self.sources)
        return self.dice.choice([("access", "close", source, "hr"), ("access", "open", source)])

    def rights(self):
        return "users", "add", f"user{self.dice.randrange(9999)}", "--role", "reviewer"

    def approve(self):
        """Only a diff that the reviewer was shown can land."""
        proposal = self.one(self.waiting)
        shown = self.vault("review", "show", proposal, "--user", "reviewer", status=None).json
        return "review", "approve", shown.get("id", proposal), "--user", "reviewer", *self.world.model

    def reject(self):
        return "review", "reject", self.one(self.waiting), "It is only a draft.", "--user", "reviewer"

    def rebuild(self):
        return ("rebuild",)

    def lint(self):
        return "lint", "--fix"

    def annotate(self):
        """A person types into a page. The next write must record it."""
        if page := self.one(self.pages):
            self.world.remarks.append(remark := f"my remark number {len(self.world.remarks)}.")
            self.vault.write(page["path"], f"{self.vault.read(page['path'])}\n{remark}\n")
            self.world.has_typed = True
            self.world.story.append(f"{page['path']} gets {remark}")


_WEIGHTS = {"ingest": 3, "ingest_edit": 3, "agent": 2, "erase": 2, "undo": 2, "remove": 2}
_OTHERS = (
    "ingest_several ingest_closed ingest_masked merge split rename alias retract mark revoke settle compare"
    " steer refresh save_answer remember access rights rebuild lint"
)
_DECK = [*_OTHERS.split(), *(name for name, weight in _WEIGHTS.items() for _ in range(weight))]


def draw(world, dice):
    choices = Choices(world, dice)
    if dice.random() < 0.2:
        choices.annotate()
    while True:
        name = dice.choice(_DECK) if len(choices.sources) > 1 else "ingest"
        if choices.waiting and dice.random() < 0.6:
            name = dice.choice(["approve", "approve", "approve", "reject"])
        if (words := getattr(choices, name)()) and None not in words:
            return Operation(name, words, dice.random())
