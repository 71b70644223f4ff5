"""A git repository whose baselines are blessed again now and then, among other commits."""

import random
import subprocess
from pathlib import Path

from tests.helpers import SAMPLES

_COMMITS_FOR_A_BLESSING = 10


def repository(folder, commits, seed=1):
    """Its corpus is `snapshots`. Every tenth commit changes two baselines."""
    rng = random.Random(seed)
    baselines = {
        str(path.relative_to(SAMPLES)): path.read_text() for path in sorted(SAMPLES.glob("snapshots/**/*.arc"))
    }
    stream = []
    for at in range(commits):
        files = {f"src/{at % 50}/{at % 700}.rs": str(at)}
        if not at:
            files |= baselines
        elif at % _COMMITS_FOR_A_BLESSING == 0:
            row = f"  bb0:\n    %999: int [Scalar] = {at}\n"
            files |= {name: baselines[name].replace("  bb0:\n", row, 1) for name in rng.sample(list(baselines), 2)}
        stream.append(f"commit refs/heads/main\ncommitter dev <dev@example.com> {at} +0000\ndata <<END\n{at}\nEND")
        stream += (f"M 100644 inline {name}\ndata {len(text.encode())}\n{text}" for name, text in files.items())
    Path(folder).mkdir()
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], cwd=folder, check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, check=True, input="\n".join([*stream, ""]).encode())
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=folder, check=True)
