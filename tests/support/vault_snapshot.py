"""What a vault knows, in a form that no later renderer changes."""

import json


def knowledge(vault):
    known = {
        "pages": [[own["path"], own["title"], own["type"]] for own in vault("pages")["pages"]],
        "claims": [[own["id"], own["origin"], own["quote"]] for own in vault("claims")["claims"]],
        "conflicts": [[own["id"], own["state"]] for own in vault("conflicts")["conflicts"]],
        "decisions": [[own["id"], own["kind"]] for own in vault("decisions")["decisions"]],
        "closed": [[own["origin"], own["access"]] for own in vault("access", "list")["sources"]],
    }
    return {kind: sorted(json.dumps(row, ensure_ascii=False) for row in rows) for kind, rows in known.items()}
