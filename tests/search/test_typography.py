"""Raised and lowered digits, special signs and Arabic affixes neither hide words nor make up numbers."""

from support import scripted

NOTES = {
    "cells": "The flask holds 10⁶ cells since 2019⁴ in the Brindle™ lab.",
    "shed": "The shed covers 40 m² of ground.",
    "gas": "Burning gives H₂O and CO₂ in a 5 µm film.",
    "pipe": "The pipe is 1½ inches wide.",
    "swim": "She wrote: ﺑﺎﻟﺴﺒﺎﺣﺔ والقـــراءة.",
}


def test_search_finds_what_a_person_types(vault):
    vault("ingest", *(vault.source(f"{name}.txt", text) for name, text in NOTES.items()))
    expected = {"m2": "shed", "H2O": "gas", "CO2": "gas", "μm": "gas", "2019": "cells", "Brindle": "cells"}
    expected |= {"بالسباحة": "swim", "السباحة": "swim", "قراءة": "swim"}

    for query, name in expected.items():
        assert NOTES[name] in vault("search", query).stdout, query
    for query in ("106", "20194", "11"):
        assert vault("search", query, status=None)["hits"] == [], query


def test_a_lowered_digit_is_part_of_a_name(vault):
    names = ["CO₂", "CO", "CO2"]
    read = {
        "subjects": [{"name": name} for name in names],
        "claims": [{"sentences": [number], "about": [name]} for number, name in enumerate(names, 1)],
    }
    scripted.ingest(vault, vault.source("gas.txt", "CO₂ is heavy. CO is toxic. CO2 is sour."), read=read)

    assert "toxic" in vault.page("CO")
    assert "heavy" not in vault.page("CO")
    assert len(vault.titles("concept")) == 2


def test_builtin_picks_no_unticked_or_struck_sentence(vault):
    note = "The Skiff is a boat.\n\n☐ The Skiff is waterproof.\n\n~~The Skiff is fireproof.~~"
    vault.add("Skiff.txt", note)

    assert [claim["quote"] for claim in vault("claims")["claims"] if "proof" in claim["quote"]] == []
    assert "proof" not in vault.page("Skiff")
