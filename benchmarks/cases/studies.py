"""The analyses, warm, on casmi499. Each is set beside a warm `evaluate`, which is their unit of work."""

import numpy as np
import pandas as pd

import casmi_spec

GRID = "ranking.terms.strength_spread=0.05,0.1,0.15,0.3,0.5", "ranking.terms.scale_spread=0.1,0.2,0.4,0.8"


def with_channels(table, count):
    """The real channels, and SIMULATED ones that are copies of them with as much noise as signal added."""
    rng, real = np.random.default_rng(0), [rows for _, rows in table.groupby("channel")]
    channels = real[:count]
    for number in range(len(real), count):
        rows = real[number % len(real)]
        spread = rows.groupby("molecule_id")["score"].transform("std").fillna(0)
        noisy = rows["score"] + spread * rng.normal(size=len(rows))
        channels.append(rows.assign(score=noisy, channel=rows["channel"] + str(number)))
    return pd.concat(channels)


def many_channels(bench, paths, cache):
    timed = {}
    for count in (6, 30, 60):
        path = bench.scratch / f"channels-{count}.parquet"
        with_channels(pd.read_parquet(paths[0]), count).to_parquet(path, index=False)
        data = "--candidates", path, "--truth", paths[1], "--molecules", paths[2]
        timed[count] = bench.cli("diagnose", *data, cache=cache)
        assert len(timed[count].result["admission"]["channels"]) == count
    for count in (30, 60):
        bench.record(
            f"`diagnose`, {count} channels, warm", timed[count], baseline=timed[6], against="6 channels"
        )


def run(bench):
    folder, cache = bench.data / "casmi499", bench.empty_cache()
    paths = [folder / name for name in ("candidates.parquet", "truth.csv", "molecules.csv")]
    data = "--candidates", paths[0], "--truth", paths[1], "--molecules", paths[2]
    bench.cli("diagnose", *data, cache=cache)
    unit = bench.cli("evaluate", *data, cache=cache, repeat=3)
    model = bench.scratch / "model.json"
    commands = {
        "`compare --bake-off`": ("compare", "--policy", "v4", "--bake-off", *data),
        "`diagnose`": ("diagnose", *data),
        "`policy tune`, 20 settings": ("policy", "tune", "--set", GRID[0], "--set", GRID[1], *data),
        "`explain`": ("explain", "challenge_0", *data),
        "`fit`": ("fit", *data, "-o", model),
        "`apply`": ("apply", "--model", model, *data[:2], "-o", bench.scratch / "out.csv"),
        "`evaluate --html`": ("evaluate", *data, "--html", bench.scratch / "out.html"),
    }
    results = {}
    for work, command in commands.items():
        timed = bench.cli(*command, cache=cache)
        results[command[0]] = timed.result
        bench.record(f"{work}, casmi499, warm", timed, baseline=unit, against="`evaluate`")
    assert results["compare"]["entries"][0]["mrr"] == results["policy"]["untuned_mrr"] == unit.result["mrr"]
    assert abs(results["diagnose"]["null"]["mean"] - unit.result["no_skill"]) < 0.001

    many_channels(bench, paths, cache)

    dataset = bench.call(lambda: casmi_spec.load_dataset(*paths), cache=cache).result
    for work, call in {
        "`evaluate`": lambda: casmi_spec.evaluate("v4", dataset),
        "the bake-off": lambda: casmi_spec.compare([], dataset, bake_off=True),
        "`diagnose`": lambda: casmi_spec.diagnose("v4", dataset),
    }.items():
        bench.record(
            f"{work}, API, on a loaded dataset",
            bench.call(call, cache=cache, repeat=3),
            baseline=unit,
            against="`evaluate`",
        )
