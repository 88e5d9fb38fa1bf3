"""The analyses, warm, on casmi499. Each is set beside a warm `evaluate`, which is their unit of work."""

import casmi_spec

PENALTIES = "1,2,3,5,8,12,15,20,30,50,80,120,200,300,500,800,1200,2000,3000,5000"


def run(bench):
    folder, cache = bench.data / "casmi499", bench.empty_cache()
    paths = [folder / name for name in ("candidates.parquet", "truth.csv", "molecules.csv")]
    data = "--candidates", paths[0], "--truth", paths[1], "--molecules", paths[2]
    bench.cli("diagnose", *data, cache=cache)
    unit = bench.cli("evaluate", *data, cache=cache, repeat=3)
    model = bench.scratch / "model.json"
    grid = "--set", f"ranking.penalty={PENALTIES}", "--set", "ranking.detection_cap=0.5,0.6,0.7,0.8,0.9"
    commands = {
        "`compare --bake-off`": (("compare", "--bake-off", *data), "5 s"),
        "`diagnose`": (("diagnose", *data), "15 s"),
        "`policy tune` v3, 100 settings": (("policy", "tune", *grid, *data), "60 s"),
        "`explain`": (("explain", "challenge_0", *data), ""),
        "`fit`": (("fit", *data, "-o", model), ""),
        "`apply`": (("apply", "--model", model, *data[:2], "-o", bench.scratch / "out.csv"), ""),
        "`evaluate --html`": (("evaluate", *data, "--html", bench.scratch / "out.html"), ""),
    }
    results = {}
    for work, (command, target) in commands.items():
        timed = bench.cli(*command, cache=cache)
        results[command[0]] = timed.result
        bench.record(f"{work}, casmi499, warm", timed, baseline=unit, against="`evaluate`", target=target)
    assert results["compare"]["entries"][-1]["mrr"] == results["policy"]["untuned_mrr"] == unit.result["mrr"]
    assert abs(results["diagnose"]["null"]["mean"] - unit.result["no_skill"]) < 0.001

    dataset = bench.call(lambda: casmi_spec.load_dataset(*paths), cache=cache).result
    for work, call in {
        "`evaluate` v3": lambda: casmi_spec.evaluate("v3", dataset),
        "the bake-off": lambda: casmi_spec.compare([], dataset, bake_off=True),
        "`diagnose`": lambda: casmi_spec.diagnose("v3", dataset),
    }.items():
        bench.record(
            f"{work}, API, on a loaded dataset",
            bench.call(call, cache=cache, repeat=3),
            baseline=unit,
            against="`evaluate`",
        )
