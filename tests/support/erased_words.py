"""Looking for the words of an erased source in every byte of a vault."""

import subprocess


def find_markers(vault, markers):
    """Return where each marker is: in a file's name or bytes, or in an object of git, reachable or not."""
    contents = {}
    for path in vault.root.rglob("*"):
        contents[path.relative_to(vault.root).as_posix()] = path.read_bytes() if path.is_file() else b""
    if ".git" in contents:
        command = ["git", "cat-file", "--batch-all-objects", "--batch"]
        contents["git objects"] = subprocess.check_output(command, cwd=vault.root)

    occurrences = []
    for path, data in contents.items():
        searched = (path.encode() + data).lower()
        for marker in markers:
            if marker.encode() in searched:
                occurrences.append((path, marker))
    return sorted(occurrences)
