"""Claims as JSON Lines."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from citewiki.operations.query.browse import list_claims
from citewiki.store.vault import Vault
from citewiki.store.view import View


def claim_lines(vault: Vault, view: View) -> Iterator[str]:
    for claim in list_claims(vault, view, None, None):
        about = view.source(claim.source).metadata
        context = {
            "title": about.title,
            "authors": about.authors,
            "date": about.date,
            "standing": about.standing,
        }
        yield json.dumps(asdict(claim) | context, ensure_ascii=False) + "\n"
