"""What a vault knows, in forms in which two vaults can be compared."""

import json


def knowledge(vault):
    """Return the vault's records, in a form that no later renderer changes."""
    return {
        "pages": _rows(vault("pages")["pages"], "path", "title", "type"),
        "claims": _rows(vault("claims")["claims"], "id", "origin", "quote"),
        "conflicts": _rows(vault("conflicts")["conflicts"], "id", "state"),
        "decisions": _rows(vault("decisions")["decisions"], "id", "kind"),
        "closed": _rows(vault("access", "list")["sources"], "origin", "access"),
    }


def order_independent_knowledge(vault):
    """Return all that must not depend on the order of ingests. That leaves out paths and pages' ids."""
    pages = vault("pages")["pages"]
    origins = {page["path"]: page["origins"][0] for page in pages if page["type"] == "source"}
    subjects = []
    references = []
    for page in pages:
        if page["type"] in ("concept", "entity"):
            subjects.append((page["title"], page["type"], page["aliases"], sorted(page["origins"])))
        for link in page["links"]:
            if page["path"] in origins and link in origins:
                references.append((origins[page["path"]], origins[link]))
    claims = [(claim["origin"], claim["quote"], claim["subjects"]) for claim in vault("claims")["claims"]]
    return {"subjects": sorted(subjects), "claims": sorted(claims), "references": sorted(references)}


def _rows(records, *keys):
    rows = []
    for record in records:
        values = [record[key] for key in keys]
        rows.append(json.dumps(values, ensure_ascii=False))
    return sorted(rows)
