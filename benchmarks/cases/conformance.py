"""The conformance suite against our own commands, and what the pytest plugin adds to a start of pytest."""

import shlex
import sys

_KEYS = [sys.executable, "-m", "casmi_spec.conformance.print_keys"]
_SCORE = [sys.executable, "-m", "casmi_spec", "score", "{submission}", "--truth", "{truth}", "--json"]


def run(bench):
    cache = bench.empty_cache()
    expression = f"casmi_spec.check_conformance({_KEYS!r})"
    keys = bench.cli("conformance", "--key-command", shlex.join(_KEYS), cache=cache)
    from_python = bench.api(expression, cache=bench.empty_cache())
    assert keys.result["passed"] and from_python.result == keys.result
    bench.record("conformance --key-command, our key, empty cache", keys)
    bench.record("the same from Python", from_python, baseline=keys, against="command line")

    one, four = (
        bench.cli(
            "conformance", "--score-command", shlex.join(_SCORE), "--jobs", jobs, cache=bench.empty_cache()
        )
        for jobs in (1, 4)
    )
    assert one.result["passed"] and four.result == one.result
    bench.record(
        "conformance --score-command, our scorer, --jobs 4", four, baseline=one, against="one at a time"
    )

    bare, with_plugin = (
        bench.process([sys.executable, "-c", f"import {modules}"], cache, repeat=9)
        for modules in ("pytest", "pytest, casmi_spec.testing.plugin")
    )
    bench.record("importing pytest and the plugin", with_plugin, baseline=bare, against="pytest alone")
