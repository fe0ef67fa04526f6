"""What a vault has filed, as tests of curation compare it."""


def subjects(vault):
    return {page["title"]: page for page in vault("pages")["pages"] if page["type"] in ("entity", "concept")}


def quotes(vault, page):
    return {claim["quote"] for claim in vault("claims", "--page", page)["claims"]}


def filing(vault):
    """Return the aliases and the quotes of each subject, by its title."""
    return {title: (page["aliases"], quotes(vault, page["path"])) for title, page in subjects(vault).items()}


def revoke(vault, decided):
    """Revoke the decision that a command's result names."""
    return vault("decisions", "revoke", decided["decision"]["id"])
