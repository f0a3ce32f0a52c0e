"""Fetches the files that Azure's Capture wrote, which belong to others and so are not kept here.

    fetch_azure_files.py SOURCES FOLDER

$EVENTHUB_CAPTURE_AZURE_FILES names a folder that has them already, and then nothing is fetched.
$EVENTHUB_CAPTURE_AZURE_FILES_URL names a mirror that serves OWNER/REPOSITORY/COMMIT/PATH.
"""

import csv
import hashlib
import os
import sys
import urllib.parse
import urllib.request
from http.client import HTTPException
from pathlib import Path

OWN_FOLDER = "EVENTHUB_CAPTURE_AZURE_FILES"
MIRROR = "EVENTHUB_CAPTURE_AZURE_FILES_URL"
GITHUB = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 15


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def fetch(source: dict[str, str], file: Path) -> str | None:
    """Gives the problem, if there is one. The file is then absent, so no test reads a wrong one."""
    if file.is_file() and sha256(file.read_bytes()) == source["sha256"]:
        return None
    file.unlink(missing_ok=True)
    base = (os.environ.get(MIRROR) or GITHUB).rstrip("/")
    url = f"{base}/{source['repository']}/{source['commit']}/{urllib.parse.quote(source['path'])}"
    print(f"Fetching {file.name} into {file.parent}", flush=True)
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content = response.read()
    except (OSError, HTTPException, ValueError) as error:
        return f"{url} can't be fetched ({error})"
    if sha256(content) != source["sha256"]:
        return f"{url} has the SHA-256 {sha256(content)}, and not {source['sha256']}"
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(file)
    return None


def main(sources: Path, folder: Path) -> int:
    if os.environ.get(OWN_FOLDER):
        return 0
    folder.mkdir(parents=True, exist_ok=True)
    for source in csv.DictReader(sources.read_text().splitlines(), delimiter="\t"):
        # Stops at the first, or a developer with no network would wait for each in turn.
        if problem := fetch(source, folder / source["file"]):
            is_ci = os.environ.get("CI") == "true"
            outcome = "With CI=true that is a failure" if is_ci else "Their tests will be skipped"
            print(
                f"Azure's own files are missing: {problem}.\n{outcome}. Set {OWN_FOLDER} to a "
                f"folder with the files that {sources} lists, or {MIRROR} to a mirror.",
                file=sys.stderr,
            )
            return int(is_ci)
    return 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
