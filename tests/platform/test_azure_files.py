"""The fetching of Azure's own files, from a server that stands in for GitHub."""

import hashlib
import re
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from tools import ROOT

SOURCES = ROOT / "tests/azure-files.tsv"
OWN_FOLDER = "EVENTHUB_CAPTURE_AZURE_FILES"
CONTENT = b"Obj\x01\r\n\xff"
PATH = "/owner/name/c0ffee/some%20data/05"


class Fetching(unittest.TestCase):
    def setUp(self) -> None:
        served = self.served = {PATH: CONTENT}
        requests: list[str] = []
        self.requests = requests

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                requests.append(self.path)
                self.send_response_only(200 if self.path in served else 404)
                self.end_headers()
                self.wfile.write(served.get(self.path, b""))

        self.server = self.enterContext(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.shutdown)

        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.sources, self.file = root / "sources.tsv", root / "files/a.avro"
        header = SOURCES.read_text().splitlines()[0]
        digest = hashlib.sha256(CONTENT).hexdigest()
        self.sources.write_text(f"{header}\na.avro\towner/name\tc0ffee\tsome data/05\t{digest}\n")

    def fetch(self, **variables: str) -> subprocess.CompletedProcess[str]:
        script = ROOT / "scripts/fetch_azure_files.py"
        return subprocess.run(
            [sys.executable, script, self.sources, self.file.parent],
            env={f"{OWN_FOLDER}_URL": f"http://127.0.0.1:{self.server.server_port}/"} | variables,
            capture_output=True,
            text=True,
        )

    def assert_fails_only_in_ci(self, cause: str) -> None:
        for variables, code in (({}, 0), ({"CI": "true"}, 1)):
            done = self.fetch(**variables)
            self.assertEqual(done.returncode, code)
            self.assertIn(cause, done.stderr)
            self.assertIn(f"Set {OWN_FOLDER} to", done.stderr)
            self.assertEqual(list(self.file.parent.iterdir()), [])

    def test_a_file_is_fetched_once_and_again_if_it_is_damaged(self) -> None:
        for _ in range(2):
            self.assertEqual(self.fetch(CI="true").returncode, 0)
        self.assertEqual(self.requests, [PATH])
        self.file.write_bytes(CONTENT[:-1])
        self.fetch()
        self.assertEqual(self.file.read_bytes(), CONTENT)

    def test_other_content_is_not_kept(self) -> None:
        self.fetch()
        self.file.write_bytes(b"damaged")
        self.served[PATH] = b"<html>Sign in to use this network</html>"
        self.assert_fails_only_in_ci("SHA-256")

    def test_a_file_that_has_gone(self) -> None:
        self.served.clear()
        self.assert_fails_only_in_ci("404")

    def test_no_network(self) -> None:
        self.server.shutdown()
        self.server.server_close()
        self.assert_fails_only_in_ci("refused")

    def test_nothing_is_fetched_when_a_folder_is_named(self) -> None:
        self.assertEqual(self.fetch(CI="true", **{OWN_FOLDER: "mine"}).returncode, 0)
        self.assertEqual(self.requests, [])


class Sources(unittest.TestCase):
    def test_each_is_pinned_by_commit_and_by_content(self) -> None:
        _, *rows = SOURCES.read_text().splitlines()
        self.assertTrue(rows)
        for row in rows:
            pinned = r"\S+\.avro\t[\w.-]+/[\w.-]+\t[0-9a-f]{40}\t[^\t]+\t[0-9a-f]{64}\t.+"
            self.assertTrue(re.fullmatch(pinned, row), row)
