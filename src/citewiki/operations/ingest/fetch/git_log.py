"""A repository's commit messages, a year at a time, so that a new commit changes only one source."""

import os
import subprocess
from collections import defaultdict
from pathlib import Path

from citewiki import convert
from citewiki.text.decoding import decode_text

MOST_COMMITS = 5_000
_PATIENCE = 120
_FORMAT = "%x00%ad%x00commit %H%nAuthor: %an%nDate:   %aI%x00%B"


def commit_logs(repository: Path) -> tuple[dict[str, bytes], bool]:
    """The log of each year as `git log` prints it, and whether older commits were left out."""
    fields = _commits(repository).split(b"\0")[1:]
    commits = list(zip(fields[::3], fields[1::3], fields[2::3], strict=False))
    years = defaultdict(list)
    for year, head, message in commits[:MOST_COMMITS]:
        indented = b"".join(b"    %b\n" % line for line in message.strip().splitlines())
        years[decode_text(year)].append(b"%b\n\n%b\n" % (head, indented))
    return {year: b"".join(texts) for year, texts in years.items()}, len(commits) > MOST_COMMITS


def _commits(repository: Path) -> bytes:
    """Nothing that the repository's config names can run.

    `rev-list` reads no work tree, so no filter or monitor starts; unlike `log` it checks no signature; and
    with no protocol allowed, a partial clone fetches nothing.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    options = ("--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false")
    query = (
        *("rev-list", "--no-merges", "--no-commit-header", f"--max-count={MOST_COMMITS + 1}"),
        *("--encoding=UTF-8", "--date=format:%Y", f"--format={_FORMAT}", "--ignore-missing", "HEAD", "--"),
    )
    try:
        return subprocess.run(
            ["git", *options, f"--git-dir={repository / '.git'}", *query],
            env=environment | {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_PATIENCE,
        ).stdout
    except (subprocess.SubprocessError, FileNotFoundError) as error:
        said = decode_text(getattr(error, "stderr", None) or b"").strip().partition("\n")[0]
        cause = f"git did not give its commit messages ({said or type(error).__name__})"
        raise convert.NothingToReadError(repository.name, cause, "Check that `git log` works.") from error
