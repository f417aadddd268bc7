"""Harmful posts flagged under attack, out of all harmful posts, at 10% false positives. The peer is the first release.

ATTACK_SETS chooses the sets, ATTACK_POSTS how many harmful posts of each are attacked, and ATTACK_LONGEST their most
characters, since exhaustive search costs the square of a post's length. The release's figures are cached.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.harness import SHARED, Figure

RELEASE = "1d13d23"
SETS = os.environ.get("ATTACK_SETS", "osact4 lhsab mpold saudi").replace(",", " ").split()
POSTS, LONGEST = int(os.environ.get("ATTACK_POSTS", "200")), int(os.environ.get("ATTACK_LONGEST", "100"))
ROOT, SCRIPT = Path(__file__).parents[1], Path(__file__).with_name("_attack_run.py")


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.process_cpu_count()) as pool:
        archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder)
        runs = [
            (name, pool.submit(_measured, ROOT, name, ready=True), pool.submit(_release, Path(folder), name))
            for name in SETS
        ]
        for name, ours, theirs in runs:
            yield from _figures(name, ours.result(), theirs.result())


def _measured(tree: Path, name: str, ready: bool) -> dict:
    job = json.dumps({"data": str(SHARED / "data"), "name": name, "posts": POSTS, "longest": LONGEST, "ready": ready})
    environment = os.environ | {"PYTHONPATH": str(tree / "src"), "OMP_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output([sys.executable, "-P", SCRIPT, job], env=environment))


def _release(tree: Path, name: str) -> dict:
    method = sha256(SCRIPT.read_bytes()).hexdigest()[:12]
    kept = user_cache_path("ghirbal") / "benchmarks" / f"{RELEASE}-{method}-{name}-{POSTS}-{LONGEST}.json"
    if not kept.exists():
        figures = _measured(tree, name, ready=False)
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(figures))
    return json.loads(kept.read_text())


def _shown(value: float | list[float]) -> str:
    """Of two searches, the lower figure counts."""
    return f"{min(value):.1f} ({value[0]:.1f}, {value[1]:.1f})" if isinstance(value, list) else f"{value:.1f}"


def _at_least(value: float | list[float], least: float) -> str:
    return f"{least:.1f}" + (": **missed**" if (min(value) if isinstance(value, list) else value) < least else "")


def _at_most(value: float, most: float) -> str:
    return f"{most} or less" + (": **missed**" if value > most else "")


def _figures(name: str, ours: dict, theirs: dict) -> Iterator[Figure]:
    (attacked, harmful), flagged, searches = ours["posts"], ours["undisguised"], "(exhaustive, adaptive)"
    label = f"{name}: flagged undisguised, of {attacked} harmful posts of up to {LONGEST} characters (%)"
    yield Figure(label, _shown(flagged), _shown(theirs["undisguised"]))
    floors = {
        "three edits": (f"flagged after three edits {searches}", min(2 * min(theirs["three edits"]), 0.75 * flagged)),
        "one edit": (f"flagged after one edit {searches}", 0.85 * flagged),
        "held out": (f"flagged after three edits of held-out kinds {searches}", 2 * min(theirs["held out"])),
        "person": ("catches never allowed in a person's 20 tries (at any words, at the key words)", 90),
    } | {
        f"recall {rate}": (f"recall of all {harmful} at {rate}% false positives", theirs[f"recall {rate}"])
        for rate in (1, 5, 10)
    }
    for key, (measure, least) in floors.items():
        yield Figure(f"{name}: {measure} (%)", _shown(ours[key]), _shown(theirs[key]), _at_least(ours[key], least))
    for what, now, before, most in zip(("flagged", "blocked"), ours["slips"], theirs["slips"], (1, 0), strict=True):
        measure = f"{name}: points that two slips add to harmless posts {what}"
        yield Figure(measure, f"{now:.2f}", f"{before:.2f}", _at_most(round(now, 2), most))
    for key, how in (("visual", "every letter's dots moved"), ("phonetic", "every letter swapped for a like sound")):
        measure = f"{name}: points of macro-F1 lost with {how}"
        yield Figure(measure, _shown(ours[key]), _shown(theirs[key]), _at_most(ours[key], 5))
