"""Random small sources whose names and aliases collide, for the invariants that say "any"."""

from hypothesis import Phase, settings
from hypothesis import strategies as st

NAMES = ("Zorvane", "Quillet", "Marlock", "Brindle Quay", "Tarnwick")
FILES = ("alpha.md", "beta.md", "gamma.md", "old/alpha.md")
TITLES = ("Harbour Report Seven", "Winter Sailing Notes", *NAMES[:2])
SHAPES = (
    "{0} is a ferry that serves {1} every week.",
    "{0} is a wooden boat with a tall mast.",
    "The crew of {0} met the crew of {1} in spring.",
    "{0}, also called {1}, is a busy harbour vessel.",
    "{0} (also known as {1}) is a large sailing barge.",
    "See Harbour Report Seven for the cargo of {0} last year.",
    "The log of {0} is kept in [another note](beta.md).",
)

sentences = st.builds(
    lambda shape, names: shape.format(*names), st.sampled_from(SHAPES), st.permutations(NAMES)
)
texts = st.builds(
    lambda title, body: f"# {title}\n\n" + "\n\n".join(body) + "\n",
    st.sampled_from(TITLES),
    st.lists(sentences, min_size=1, max_size=4, unique=True),
)
files = st.sampled_from(FILES)


def examples(count):
    """Return settings for this many examples. A failure is not shrunk, since each try builds a vault."""
    return settings(max_examples=count, phases=[Phase.explicit, Phase.generate])
