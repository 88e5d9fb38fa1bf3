"""Records ranx's fused scores for tests/stages/test_rankings.py, so that the tests need no ranx.

Run `pip install ranx`, then `python -m scripts.record_ranx`.
"""

import json
import random
from importlib.metadata import version
from pathlib import Path

from ranx import Run, fuse

METHODS = {
    "rrf": {"method": "rrf", "norm": None, "params": {"k": 60}},
    "z_sum": {"method": "sum", "norm": "zmuv"},
    "combmnz": {"method": "mnz", "norm": "min-max"},
    "borda": {"method": "bordafuse", "norm": None},
}

rng = random.Random(0)
runs = {
    channel: {
        f"m{m}": {f"c{c}": round(rng.gauss(0, 3), 4) for c in rng.sample(range(9), rng.randint(2, 7))}
        for m in range(4)
    }
    for channel in "xyz"
}
fused = {
    kind: fuse([Run(run) for run in runs.values()], **options).to_dict() for kind, options in METHODS.items()
}
record = {
    "ranx": version("ranx"),
    "rows": [
        [m, channel, c, score] for channel, run in runs.items() for m in run for c, score in run[m].items()
    ],
    "fused": {
        kind: {f"{m} {c}": score for m in run for c, score in run[m].items()} for kind, run in fused.items()
    },
}
(Path(__file__).parent.parent / "tests/stages/ranx_values.json").write_text(
    json.dumps(record, sort_keys=True) + "\n"
)
