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
VALUES_PER_LOCALE = 60


def valid_phone(fake, locale):
    """Return a valid phone number. Faker also makes numbers that no country has."""
    while True:
        number = fake.phone_number()
        try:
            if phonenumbers.is_valid_number(phonenumbers.parse(number, locale[-2:])):
                return number
        except phonenumbers.NumberParseException:
            pass


def maybe_in_fours(number, rng):
    if rng.random() >= 0.5:
        return number
    return " ".join(number[start : start + 4] for start in range(0, len(number), 4))


def random_key(rng):
    def tail(length, letters=string.ascii_letters + string.digits):
        return "".join(rng.choices(letters, k=length))

    kinds = ["ghp_" + tail(36), "sk-proj-" + tail(48), "AKIA" + tail(16, string.ascii_uppercase), tail(40)]
    return rng.choice(kinds)


def is_found(masker, frame, value):
    unmasked = re.sub(r"\[[A-Z]+_[A-Z]{6}\]", "", masker.masked(frame.format(value), {}))
    runs = [value[start : start + 4] for start in range(max(len(value) - 3, 1))]
    has_words = any(run in unmasked and run not in frame and run.isalnum() for run in runs)
    return not has_words and sum(map(str.isdigit, unmasked)) < 4


def personal_values(fake, locale, rng, with_names):
    """Return one value of each kind."""
    iban_locale = "de_DE" if locale[-2:] in ("US", "BR", "CN") else locale
    values = {
        "e-mail": fake.email(safe=False),
        "phone": valid_phone(fake, locale),
        "IBAN": maybe_in_fours(Faker(iban_locale).iban(), rng),
        "card": maybe_in_fours(fake.credit_card_number(), rng),
        "key": random_key(rng),
    }
    if with_names:
        values[f"name, {locale}"] = fake.name()
    return values


def report_recall(masker, rng, with_names):
    name_masker = Masker(b"key", [names.recognised(People().are_names)])
    masked = Counter()
    total = Counter()
    for locale in LOCALES:
        fake = Faker(locale)
        for _ in range(VALUES_PER_LOCALE):
            for kind, value in personal_values(fake, locale, rng, with_names).items():
                total[kind] += 1
                if "name" in kind:
                    masked[kind] += is_found(name_masker, "The report that {} wrote came late.", value)
                else:
                    masked[kind] += is_found(masker, rng.choice(FRAMES), value)
    for locale in OTHER_LOCALES:
        fake = Faker(locale)
        for _ in range(VALUES_PER_LOCALE):
            total["phone, other"] += 1
            masked["phone, other"] += is_found(masker, rng.choice(FRAMES), valid_phone(fake, locale))
    for kind, count in total.items():
        print(f"{kind:12} {masked[kind] / count:.1%} of {count}")


def report_false_alarms(masker, folder):
    hidden = {}
    characters = 0
    for file in sorted(folder.iterdir()):
        text = file.read_text(encoding="utf-8")
        characters += len(text)
        masker.masked(text.split("\n\n"), hidden)
    others = {name: words for name, words in hidden.items() if not name.startswith("EMAIL")}
    print(f"In {characters:,} characters: {len(hidden) - len(others)} addresses, and {len(others)} others")
    for name, words in others.items():
        print(f"  {name.partition('_')[0]} {words[:60]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--names", action="store_true", help="Also the recogniser, from the extra `local`.")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    Faker.seed(options.seed)
    masker = Masker(b"key")
    report_recall(masker, random.Random(options.seed), with_names=options.names)
    report_false_alarms(masker, options.data / "peps" / "docs")


if __name__ == "__main__":
    main()
