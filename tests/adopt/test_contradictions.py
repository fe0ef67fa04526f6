"""Which differences between an adopted page and a source are contradictions."""

from support.cli_driver import Driver

SOURCES = {
    "Tarn Bridge": "Tarn Bridge is a bridge. Ilse Brandt designed Tarn Bridge. "
    "Tarn Bridge is 48 metres high. Ilse Brandt visited Tarn Bridge. "
    "Tarn Bridge was built by Halden Marine Works in 1931.",
    "Valmora": "Valmora is a maker of drones. Ana Ruiz is the founder of Valmora. "
    "In 2023, Valmora sold 700 drones.",
    "Orbit 3": "Orbit 3 is a watch. The battery of the watch lasts 14 hours.",
}
# Each case has the title of a page, its statement, and whether a source contradicts that.
CASES = [
    ("Reading notes 2024", "Tarn Bridge is 84 metres high.", True),
    ("Notes of week 7", "Tarn Bridge is 84 metres high.", True),
    ("Sales 2024", "Valmora sold 900 drones.", False),
    ("Tarn Bridge 2", "Tarn Bridge is 84 metres high.", False),
    ("Orbit 2", "The battery of the watch lasts 10 hours.", False),
    ("Notes", "Otto Kern designed Tarn Bridge.", True),
    ("Notes", "Tarn Bridge was designed by Otto Kern.", True),
    ("Notes", "Ostrand Yards built Tarn Bridge in 1931.", True),
    ("Notes", "Otto Kern is the founder of Valmora.", True),
    ("Notes", "Otto Kern visited Tarn Bridge.", False),
    ("Notes", "Otto Kern designed Sable Bridge.", False),
    ("Notes", "Otto Kern designed Tarn Bridge's lamps.", False),
    ("Notes", "Ostrand Yards built Tarn Bridge in 1850.", False),
    ("Notes", "Dr Brandt designed Tarn Bridge.", False),
    ("Notes", "HMW built Tarn Bridge.", False),
]


def test_another_figure_or_maker_of_the_same_thing_is_a_contradiction(tmp_path):
    wiki = Driver(tmp_path / "theirs")
    for folder in ("raw", "wiki"):
        (wiki.root / folder).mkdir(parents=True)
    for number, (title, text) in enumerate(SOURCES.items()):
        wiki.write(f"raw/source-{number}.md", f"# {title}\n\n{text}\n")
    for letter, (title, text, _) in zip("abcdefghijklmnopqrstuvwxyz", CASES, strict=False):
        wiki.write(f"wiki/{letter}.md", f"# {title}\n\n{text}\n\n[[a]]\n")

    statements = sorted(wiki("adopt")["report"]["statements"], key=lambda statement: statement["path"])

    for statement, (title, text, is_contradicted) in zip(statements, CASES, strict=True):
        assert statement["text"] == text
        assert (statement["verdict"] == "contradicted") == is_contradicted, (title, text)
        assert "cite a claim" not in statement["reason"]
