"""The manual, the example, and what importing costs."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

from conftest import ROOT, command

import makesdna


def test_the_manuals_examples_run(shot):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert len(examples) == 7
    names = {}
    for example in examples:
        exec(example, names)  # noqa: S102


def test_the_audit_runs_on_two_worker_processes(shot):
    Path("junk.blend").write_text("not a .blend")
    script = ROOT / "makesdna/python/examples/audit.py"
    done = subprocess.run([sys.executable, script, "../.."], capture_output=True, text=True, check=False, timeout=300)
    assert done.returncode == 1 and done.stdout.endswith("4 of 6 files failed\n"), done.stderr
    assert "junk.blend: unreadable: " in done.stdout and "missing-path Image/poster" in done.stdout


def test_importing_loads_nothing_slow():
    script = "import sys; before = set(sys.modules); import makesdna; print(*sorted(set(sys.modules) - before))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if not name.startswith(("makesdna", "__future__"))] == []


def test_the_command_keeps_its_exit_statuses(shot):
    runs = [["--version"], ["blend", "deps", shot, "--check"], ["get", shot, "Nothing"], ["nonsense"]]
    assert [command(*arguments).returncode for arguments in runs] == [0, 1, 2, 2]


def test_all_that_is_public_has_a_docstring():
    public = [getattr(makesdna, name) for name in makesdna.__all__]
    for owner in [makesdna.File, makesdna.Motion]:
        public += [member for name, member in vars(owner).items() if name[0] != "_" and name != "path"]
    assert [item for item in public if not inspect.getdoc(item)] == []
