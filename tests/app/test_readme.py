"""The README's examples are run, and the links of all the docs are followed."""

import os
import re
import subprocess
import sysconfig

import pytest

from tests.app.running import PATIENCE_SECONDS, ROOT

EXAMPLES = re.findall(r"```sh\n(.*?)```\s+```text\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_every_shell_example_shows_its_output():
    assert len(EXAMPLES) == (ROOT / "README.md").read_text().count("```sh") > 0


@pytest.mark.parametrize(("commands", "shown"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_prints_the_lines_shown(served, commands, shown):
    installed = re.sub(r"scripts/setup.*", "", commands)  # scripts/test has run it
    script = installed.replace("localhost:8000", f"127.0.0.1:{served.base_url.port}")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    printed = subprocess.check_output(
        ["bash", "-ec", script],
        cwd=ROOT,
        env=os.environ | {"PATH": path, "NO_PROXY": "127.0.0.1"},
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert [line for line in shown.splitlines() if line not in printed] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
