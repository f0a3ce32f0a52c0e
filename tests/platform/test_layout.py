"""Holds the source to the layout that docs/architecture.md gives."""

import re
import tempfile
import unittest
from pathlib import Path

from layout import Crate
from tools import ROOT

SOURCE = ROOT / "src"


def allowed_imports() -> dict[str, set[str]]:
    text = (ROOT / "docs/architecture.md").read_text().split("## Layout")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", text, re.MULTILINE)
    allowed: dict[str, set[str]] = {}
    for folder, cell in rows:
        is_all = cell == "all of the above"
        allowed[folder] = set(allowed) if is_all else set(re.findall(r"`(\w+)`", cell))
    return allowed


class Layout(unittest.TestCase):
    def test_files_and_folders_import_one_way(self) -> None:
        self.assertEqual(Crate(SOURCE).circles(), [])

    def test_a_circle_is_found_through_a_re_export(self) -> None:
        files = {
            "lib.rs": "mod a;\nmod b;\npub(crate) use a::{A, Other as Alias};\n",
            "a.rs": "pub struct A(super::b::B);\n",
            "b.rs": "use super::{A as Renamed};\npub struct B(Box<Renamed>);\n",
        }
        with tempfile.TemporaryDirectory() as folder:
            for name, code in files.items():
                (Path(folder) / name).write_text(code)
            self.assertIn(Crate(Path(folder)).circles(), (["a -> b -> a"], ["b -> a -> b"]))

    def test_folders_import_only_what_the_manual_allows(self) -> None:
        allowed = allowed_imports()
        for user, owner in Crate(SOURCE).product_imports():
            if user and owner and user[0] != owner[0]:
                self.assertIn(owner[0], allowed[user[0]], "/".join(user))

    def test_unit_tests_are_in_modules_named_tests(self) -> None:
        for module, code in Crate(SOURCE).code.items():
            if not {"tests", "simulation"} & set(module):
                self.assertNotRegex(code, r"#\[(tokio::)?test\b", "/".join(module))
