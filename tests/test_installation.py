"""What a bare or read-only installation does."""

import os
import subprocess
import sys

import pytest

from ghirbal.registry import EXTRA_OF_PACKAGE

# The command, in a process that finds no package of any extra.
BARE = f"""
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in {set(EXTRA_OF_PACKAGE)}:
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, Absent())
from ghirbal.cli.app import start
start()
"""


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("serve model", "serve"),
        ("tune posts.csv", "tune"),
        ("predict model posts.csv --ray", "ray"),
        ("train posts.csv -o new --model cnn", "neural"),
        ("pretrain posts.csv -o new", "neural"),
    ],
)
def test_a_missing_extra_gives_the_command_that_installs_it(command, extra, undefended, tmp_path):
    undefended.save(tmp_path / "model")
    (tmp_path / "posts.csv").write_text("text,label\n" + "".join(f"post {n},{n % 2}\n" for n in range(40)))
    done = subprocess.run([sys.executable, "-c", BARE, *command.split()], cwd=tmp_path, capture_output=True, text=True)
    remedy = "use Python 3.14" if extra == "ray" and sys.version_info >= (3, 15) else f'pip install ".[{extra}]"'
    assert done.returncode == 2 and remedy in done.stderr, done.stderr


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "double.py").write_text("from ghirbal.jit import kernel\nprint(kernel(lambda n: 2 * n)(21))")
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "double.py"))
    done = subprocess.run([sys.executable, tmp_path / "double.py"], env=os.environ | nowhere, capture_output=True)
    assert done.stdout.strip() == b"42", done.stderr
