"""What a user does next. Each function gives a command, or None if the wiki has nothing for it."""

import json
import random
import secrets
from collections import Counter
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
    arguments: tuple
    seed: float = 0

    def __str__(self):
        return " ".join(map(str, self.arguments))

    def perform(self, vault, *options):
        """Return the last command's result. An agent goes on until the work lands or a command fails."""
        _ids.seed(self.seed)
        result = vault(*self.arguments, *options, status=None)
        while self.name == "agent" and result.status in (0, 3):
            result = vault("tasks", "next", status=None)
            if result.status not in (0, 3) or not result["task"]:
                break
            task = result["task"]
            reply = json.dumps(scripted.reply(task))
            result = vault.plain("tasks", "submit", task["id"], "-", "--json", stdin=reply, status=None)
        return result


class Choices:
    """Each method that is named for an operation returns the arguments of its command."""

    def __init__(self, world, rng):
        self.world = world
        self.vault = world.vault
        self.rng = rng
        self.pages = self.vault("pages")["pages"]
        with_sources = [page for page in self.pages if page["origins"]]
        self.subjects = [page["path"] for page in with_sources if page["type"] in ("concept", "entity")]
        self.sources = [page["origins"][0] for page in with_sources if page["type"] == "source"]
        self.waiting = sorted(entry["id"] for entry in world.proposals if not entry.get("rejected_by"))

    def pick_marked_source(self):
        return self.pick([origin for origin in self.sources if origin in self.world.markers])

    def pick(self, items):
        return self.rng.choice(items) if items else None

    def write_source(self, origin=None, extra=""):
        """Write a new source, in the vault or beside it, or a new version of one."""
        world = self.world
        rng = self.rng
        if origin is None:
            world.sources_made += 1
            origin = f"{rng.choice(['raw', self.vault.inbox])}/note-{world.sources_made}.md"
            world.markers[origin] = "xq" + "".join(rng.choices("bdfgkpvz", k=8))
        lines = [rng.choice(SHAPES[:5]).format(*rng.sample(NAMES, 2)) for _ in range(2)]
        lines += [f"{rng.choice(NAMES[:2])} is {rng.randrange(20, 90)} metres long."]
        lines += [f"{rng.choice(NAMES)} carries the cargo {world.markers[origin]} to the island.", extra]
        head = f"---\ntitle: Report {world.markers[origin]}\ndate: {rng.randrange(2001, 2020)}-05-01\n---\n"
        (self.vault.root / origin).write_text(head + "\n\n".join(lines), encoding="utf-8")
        return origin

    def ingest(self):
        return "ingest", self.write_source(), *self.world.model

    def ingest_several(self):
        return "ingest", self.write_source(), self.write_source(), *self.world.model

    def ingest_edit(self):
        origin = self.pick_marked_source()
        return origin and ("ingest", self.write_source(origin), *self.world.model)

    def ingest_closed(self):
        return "ingest", self.write_source(), "--access", "hr", *self.world.model

    def ingest_masked(self):
        return (
            "ingest",
            self.write_source(extra=f"Zorvane is booked at {ADDRESS} daily."),
            "--mask",
            *self.world.model,
        )

    def agent(self):
        return "ingest", self.write_source(), "--model", "agent"

    def remove(self):
        return "remove", self.pick(self.sources)

    def erase(self):
        return "remove", self.pick_marked_source(), "--erase"

    def undo(self):
        return ("undo",)

    def merge(self):
        return len(self.subjects) > 1 and ("merge", *self.rng.sample(self.subjects, 2))

    def split(self):
        page = self.pick([page for page in self.pages if page["path"] in self.subjects and page["aliases"]])
        return page and ("split", page["path"], page["aliases"][0])

    def rename(self):
        return "rename", self.pick(self.subjects), f"Vessel {self.rng.randrange(999)}"

    def alias(self):
        return "alias", self.pick(self.subjects), f"Hull {self.rng.randrange(999)}"

    def retract(self):
        return "retract", self.pick([claim["id"] for claim in self.vault("claims")["claims"]])

    def mark(self):
        return "mark", self.pick(self.sources), self.rng.choice(["--superseded", "--less-trusted"])

    def revoke(self):
        decision_ids = sorted(decision["id"] for decision in self.vault("decisions")["decisions"])
        return "decisions", "revoke", self.pick(decision_ids)

    def settle(self):
        conflict_ids = [conflict["id"] for conflict in self.vault("conflicts")["conflicts"]]
        return "conflicts", self.rng.choice(["settle", "dismiss"]), self.pick(conflict_ids)

    def compare(self):
        return len(self.subjects) > 1 and ("compare", *self.rng.sample(self.subjects, 2), *self.world.model)

    def steer(self):
        return "steer", self.pick(self.subjects), "Say what it carries first.", *self.world.model

    def refresh(self):
        return "refresh", *self.world.model

    def save_answer(self):
        return "query", f"How long is {self.rng.choice(NAMES[:2])}?", "--save", *self.world.model

    def remember(self):
        return "remember", f"Tarnwick was painted {self.rng.randrange(2, 99)} times in all."

    def access(self):
        source = self.pick(self.sources)
        return self.rng.choice([("access", "close", source, "hr"), ("access", "open", source)])

    def rights(self):
        return "users", "add", f"user{self.rng.randrange(9999)}", "--role", "reviewer"

    def approve(self):
        """Only a diff that the reviewer was shown can land."""
        proposal = self.pick(self.waiting)
        shown = self.vault("review", "show", proposal, "--user", "reviewer", status=None).json
        return "review", "approve", shown.get("id", proposal), "--user", "reviewer", *self.world.model

    def reject(self):
        return "review", "reject", self.pick(self.waiting), "It is only a draft.", "--user", "reviewer"

    def rebuild(self):
        return ("rebuild",)

    def lint(self):
        return "lint", "--fix"

    def annotate(self):
        """A person types into a page. The next write must record it."""
        if page := self.pick(self.pages):
            remark = f"my remark number {len(self.world.remarks)}."
            self.world.remarks.append(remark)
            self.vault.write(page["path"], f"{self.vault.read(page['path'])}\n{remark}\n")
            self.world.has_typed = True
            self.world.steps.append(f"{page['path']} gets {remark}")


_WEIGHTS = {"ingest": 3, "ingest_edit": 3, "agent": 2, "erase": 2, "undo": 2, "remove": 2}
_OTHERS = (
    "ingest_several ingest_closed ingest_masked merge split rename alias retract mark revoke settle compare"
    " steer refresh save_answer remember access rights rebuild lint"
)
_WEIGHTED_NAMES = [*_OTHERS.split(), *Counter(_WEIGHTS).elements()]


def choose_operation(world, rng):
    choices = Choices(world, rng)
    if rng.random() < 0.2:
        choices.annotate()
    while True:
        name = rng.choice(_WEIGHTED_NAMES) if len(choices.sources) > 1 else "ingest"
        if choices.waiting and rng.random() < 0.6:
            name = rng.choice(["approve", "approve", "approve", "reject"])
        arguments = getattr(choices, name)()
        if arguments and None not in arguments:
            return Operation(name, arguments, rng.random())
