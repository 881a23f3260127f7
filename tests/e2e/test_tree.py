"""The tree's own rules: includes run one way, and links in the docs lead somewhere."""

import re
import subprocess

import pytest


@pytest.mark.parametrize("includes, fault", [
    ({"sim/engine/a.c": "sim/output/b.h", "models/x/a.c": "models/base/b.h"}, ""),
    ({"models/x/a.c": "sim/scenario.h"}, "models/x/a.c:1: sim/scenario.h is in a higher layer"),
    ({"sim/input/text/a.c": "sim/engine/run.h"}, "higher layer"),
    ({"sim/a.h": "../tools/b.h"}, "from the top of the tree"),
    ({"models/x/a.c": "models/y/b.h", "models/y/b.c": "models/x/a.h"}, "include each other"),
])
def test_the_check_of_includes(root, tmp_path, includes, fault):
    for name, header in includes.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include "{header}"\n')
    checked = subprocess.run([root / "tools" / "check-includes", tmp_path], capture_output=True, text=True)
    assert checked.returncode == bool(fault) and fault in checked.stderr


def anchors(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def test_links_lead_somewhere_and_the_readme_lists_everything(root):
    pages = [root / "README.md", *(root / "docs").glob("*.md")]
    broken = []
    for page in pages:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []
    listed = pages[1:] + list((root / "scenarios").glob("*.yaml"))
    assert [path.name for path in listed if path.name not in pages[0].read_text()] == []
