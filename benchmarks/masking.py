"""Recall of masking on generated personal data, and false alarms on real text.

    python benchmarks/masking.py --data FOLDER [--names]

Faker makes the values, so the labels are the generator's. The sentences around them give no cue such as
"phone:". A value counts as found if no four of its characters in a row are left, and fewer than
four of its digits.
"""

import argparse
import random
import re
import string
from collections import Counter
from pathlib import Path

import phonenumbers
from faker import Faker

from citewiki.llm.encoders.people import People
from citewiki.llm.masking import Masker, names

LOCALES = ("en_US", "en_GB", "de_DE", "fr_FR", "pt_BR", "ru_RU", "zh_CN")
FRAMES = ("The form gave {}, as before.", "{} was written on the back.", "We noted it down ({}) in May.")
OTHER_LOCALES = ("it_IT", "nl_NL", "pl_PL", "sv_SE", "tr_TR", "ko_KR", "en_AU")
"""Phone numbers from these are counted apart. No rule was written with them in sight."""
EACH = 60


def phone(fake, locale):
    """Faker also makes numbers that no country has."""
    while True:
        number = fake.phone_number()
        try:
            if phonenumbers.is_valid_number(phonenumbers.parse(number, locale[-2:])):
                return number
        except phonenumbers.NumberParseException:
            pass


def in_fours(number, chance):
    return " ".join(number[n : n + 4] for n in range(0, len(number), 4)) if chance.random() < 0.5 else number


def key(chance):
    def tail(length, letters=string.ascii_letters + string.digits):
        return "".join(chance.choices(letters, k=length))

    kinds = ["ghp_" + tail(36), "sk-proj-" + tail(48), "AKIA" + tail(16, string.ascii_uppercase), tail(40)]
    return chance.choice(kinds)


def is_found(masker, frame, value):
    left = re.sub(r"\[[A-Z]+_[A-Z]{6}\]", "", masker.masked(frame.format(value), {}))
    runs = [value[n : n + 4] for n in range(max(len(value) - 3, 1))]
    has_words = any(run in left and run not in frame and run.isalnum() for run in runs)
    return not has_words and sum(map(str.isdigit, left)) < 4


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--names", action="store_true", help="Also the recogniser, from the extra `local`.")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    Faker.seed(options.seed)
    chance, found, total = random.Random(options.seed), Counter(), Counter()
    plain, naming = Masker(b"key"), Masker(b"key", [names.recognised(People().are_names)])
    for locale in LOCALES:
        fake = Faker(locale)
        for _ in range(EACH):
            values = {
                "e-mail": fake.email(safe=False),
                "phone": phone(fake, locale),
                "IBAN": in_fours(
                    Faker("de_DE" if locale[-2:] in ("US", "BR", "CN") else locale).iban(), chance
                ),
                "card": in_fours(fake.credit_card_number(), chance),
                "key": key(chance),
            } | ({f"name, {locale}": fake.name()} if options.names else {})
            for kind, value in values.items():
                frame = "The report that {} wrote came late." if "name" in kind else chance.choice(FRAMES)
                total[kind] += 1
                found[kind] += is_found(naming if "name" in kind else plain, frame, value)
    for fake, locale in ((Faker(own), own) for own in OTHER_LOCALES):
        for _ in range(EACH):
            total["phone, other"] += 1
            found["phone, other"] += is_found(plain, chance.choice(FRAMES), phone(fake, locale))
    for kind, count in total.items():
        print(f"{kind:12} {found[kind] / count:.1%} of {count}")
    hidden, characters = {}, 0
    for file in sorted((options.data / "peps" / "docs").iterdir()):
        characters += len(text := file.read_text(encoding="utf-8"))
        plain.masked(text.split("\n\n"), hidden)
    others = {name: words for name, words in hidden.items() if not name.startswith("EMAIL")}
    print(f"In {characters:,} characters: {len(hidden) - len(others)} addresses, and {len(others)} others")
    for name, words in others.items():
        print(f"  {name.partition('_')[0]} {words[:60]}")


if __name__ == "__main__":
    main()
