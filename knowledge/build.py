"""Rebuilds the ready model from the files in this folder and the open data: `make ready`."""

import argparse
import subprocess
import sys
from pathlib import Path

from assemble import CODES, assemble

import ghirbal
from ghirbal.models.seen import fingerprints_of
from ghirbal.models.storage import READY_FOLDER
from ghirbal.text.languages import ARABIZI

LABELS = " ".join(f"--label {name}" for name in ("harmful", *CODES.values()))
CHARS = "--model chars --balance none --set knowledge=false"
TEACHERS = {
    "linear": "--undefended --profile default",
    **{
        f"chars-{seed}": f"{CHARS} --set epochs=2 --set disguised=0.3 --set search_epochs=0 --seed {seed}"
        for seed in (1, 2)
    },
}
TAUGHT = " ".join(f"--teacher {name}" for name in TEACHERS)
STUDENT = (
    f"{CHARS} {TAUGHT} --corpus corpus.txt --set epochs=2"
    " --set disguised=0.4 --set search_epochs=1 --set searched=3000 --set threshold=0.3"
)


def train(work: Path, name: str, options: str) -> None:
    """A model that an earlier run left in the folder is kept."""
    if not (work / name).exists():
        command = f"train posts.csv {LABELS} {options} -o {name}"
        print("ghirbal", command, flush=True)
        subprocess.run([sys.executable, "-m", "ghirbal", *command.split()], cwd=work, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("work", type=Path, help="a folder for the training files and the teachers")
    given = parser.parse_args()
    public = assemble(given.data, given.work)
    for name, options in (TEACHERS | {"student": STUDENT}).items():
        train(given.work, name, options)
    model = ghirbal.load(given.work / "student")
    # The posts hold some French and English, but far too little to judge a post that is wholly in either.
    model.languages_, model.seen_ = ["Arabic", ARABIZI], fingerprints_of(public)
    model.save(READY_FOLDER)


if __name__ == "__main__":
    main()
