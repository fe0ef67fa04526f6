"""Reading what `lint` found."""


def found(vault, code, *arguments):
    return [own for own in vault("lint", *arguments, status=None)["findings"] if own["code"] == code]


def messages(vault, code, *arguments):
    return "\n".join(own["message"] for own in found(vault, code, *arguments))


def append(vault, path, text):
    vault.write(path, f"{vault.read(path)}\n{text}\n")


def dated(title, date, text, **properties):
    lines = "".join(f"{key}: {value}\n" for key, value in properties.items())
    return f"---\ntitle: {title}\ndate: {date}\n{lines}---\n\n{text}\n"
