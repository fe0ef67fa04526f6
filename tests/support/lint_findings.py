"""Reading what `lint` found."""


def found(vault, code, *arguments):
    """Run `lint`, and return the findings with this code."""
    findings = vault("lint", *arguments, status=None)["findings"]
    return [finding for finding in findings if finding["code"] == code]


def messages(vault, code, *arguments):
    return "\n".join(finding["message"] for finding in found(vault, code, *arguments))


def append(vault, path, text):
    vault.write(path, f"{vault.read(path)}\n{text}\n")


def dated(title, date, text, **properties):
    """Return a source whose frontmatter has this title, date and further properties."""
    lines = "".join(f"{key}: {value}\n" for key, value in properties.items())
    return f"---\ntitle: {title}\ndate: {date}\n{lines}---\n\n{text}\n"
