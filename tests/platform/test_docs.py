"""Holds the manual to the code."""

import re
import unittest

from tools import ROOT, anchors, run

TROUBLESHOOTING = ROOT / "docs/troubleshooting.md"
# In these files every CamelCase text is a reason, but for condition types, statuses and actions.
SOURCES_OF_REASONS = [
    *ROOT.glob("src/operator/capture/status/*.rs"),
    *ROOT.glob("src/operator/status/*.rs"),
    *ROOT.glob("src/operator/table/status/*.rs"),
    ROOT / "src/operator/table/plan.rs",
    ROOT / "src/operator/problems.rs",
    ROOT / "src/azure/arm/error.rs",
]
NOT_REASONS = {
    *("Ready", "Reconciling", "Stalled", "DataLoss", "RetentionAtRisk"),
    *("NotificationFailing", "ResourceManagerReady"),
    *("HubListingFailing", "HubsHeldByOlder", "CapturedByAzure"),
    *("ArchiveGap", "RowsRescued", "UpkeepFailing"),
    *("True", "False"),
    *("Reconcile", "Capture", "Scale", "ManageUnits", "Load"),
}
# The ways to say that Azure itself was never tried, each within one sentence.
NEVER_ON_AZURE = re.compile(
    r"\b(never|not|nothing|none)\b[^.|]*\b(run|ran|tested|tried|compared|measured)\b[^.|]*"
    r"\b(against|on|with) (real )?Azure\b(?!'s)"
    r"|\bnever (from|met) Azure\b|\bAzure (itself\b|has never\b)",
    re.IGNORECASE,
)


def variants(path: str, enum: str) -> set[str]:
    [body] = re.findall(rf"enum {enum} \{{(.*?)\n\}}", (ROOT / path).read_text(), re.DOTALL)
    return set(re.findall(r"^    (\w+),", body, re.MULTILINE))


def reasons_in_code() -> set[str]:
    texts: set[str] = set()
    for file in SOURCES_OF_REASONS:
        if not file.stem.endswith("tests"):
            code = file.read_text().split("#[cfg(test)]\nmod tests {")[0]
            texts.update(re.findall(r'"((?:[A-Z][a-z]+)+)"', code))
    for file in ROOT.glob("src/worker/**/*.rs"):
        texts.update(re.findall(r'ArmError::new\(\s*"(\w+)"', file.read_text()))
    workers = variants("src/fault.rs", "Reason") | variants("src/archive/loss.rs", "Cause")
    return (texts - NOT_REASONS) | workers


def reasons_in_manual() -> set[str]:
    text = TROUBLESHOOTING.read_text()
    headings = re.findall(r"^### (?!EventHub)(\w+)$", text, re.MULTILINE)
    routine = re.findall(r"`(\w+)`", text.split("## Reasons that need nothing")[1])
    return {*headings, *routine}


class Docs(unittest.TestCase):
    def test_troubleshooting_has_every_reason_and_no_other(self) -> None:
        self.assertEqual(reasons_in_code(), reasons_in_manual())

    def test_links_lead_somewhere(self) -> None:
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            for path, anchor in re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", page.read_text()):
                target = page.parent / path if path else page
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self) -> None:
        manual = (ROOT / "README.md").read_text().split("## Manual")[1]
        listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", manual))
        self.assertEqual(listed, {page.name for page in ROOT.glob("docs/*.md")})

    def test_only_the_readme_and_one_page_say_that_it_never_ran_on_azure(self) -> None:
        saying = [
            page.name
            for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
            for _ in NEVER_ON_AZURE.finditer(" ".join(page.read_text().split()))
        ]
        self.assertEqual(saying, ["README.md", "testing.md"])

    def test_other_ways_to_say_so_are_noticed(self) -> None:
        for text in (
            "None of this has run against Azure.",
            "It has not been tested on real Azure.",
            "It has never been compared with Azure.",
            "Azure has never answered this client.",
            "These figures are never from Azure.",
        ):
            self.assertRegex(text, NEVER_ON_AZURE)

    def test_the_commands_to_install_and_operate_are_sound_shell(self) -> None:
        for page in ("install", "upgrade", "operations"):
            text = (ROOT / f"docs/{page}.md").read_text()
            blocks = re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
            self.assertTrue(blocks)
            run(
                "shellcheck",
                "--shell=bash",
                "--enable=check-unassigned-uppercase",
                "-",
                stdin="".join(blocks),
            )

    def test_security_explains_each_advisory_that_is_excepted(self) -> None:
        def advisories(path: str) -> set[str]:
            return set(re.findall(r"RUSTSEC-\d+-\d+", (ROOT / path).read_text()))

        self.assertEqual(advisories(".cargo/audit.toml"), advisories("docs/security.md"))
