"""Mutation testing: change one operator or number at a time, and list the changes that no test notices.

    python -m scripts.mutate casmi_spec/stats/sample.py --tests tests/stats/test_sample.py

The source is changed in memory only. Each mutant runs in a fork of this process, so it needs a POSIX system.
"""

import argparse
import ast
import os
import signal
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

import pytest

SWAPS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
SECONDS = 120


def mutants(tree: ast.Module) -> Iterator[str]:
    """Changes the tree in place, describes the change, and undoes it before the next."""
    bodies = (part for each in ast.walk(tree) if isinstance(each, ast.FunctionDef) for part in each.body)
    for node in dict.fromkeys(node for part in bodies for node in ast.walk(part)):
        change: tuple[str, Any]
        if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign) and type(node.op) in SWAPS:
            change = "op", SWAPS[type(node.op)]()
        elif isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
            change = "ops", [SWAPS[type(node.ops[0])](), *node.ops[1:]]
        elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            change = "value", (not node.value) if isinstance(node.value, bool) else node.value + 1
        else:
            continue
        before, original = ast.unparse(node), getattr(node, change[0])
        setattr(node, *change)
        yield f"{node.lineno}:{node.col_offset}  {before}  ->  {ast.unparse(node)}"
        setattr(node, change[0], original)


def passes(path: Path, tree: ast.Module, tests: list[str]) -> bool:
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    signal.alarm(SECONDS)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        return compile(tree, path, "exec") if Path(loader.path) == path else usual(loader, name)

    setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os._exit(pytest.main(["-x", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", *tests]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--tests", nargs="+", required=True)
    options = parser.parse_args()
    # Imported once here, these cost the mutants nothing.
    for library in ("scipy.stats", "pyarrow.compute", "pydantic.main", "hypothesis", "click.testing"):
        __import__(library)
    for path in map(Path.resolve, options.sources):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        if not passes(path, tree, options.tests):
            sys.exit("the tests fail with no mutation")
        results = [(change, passes(path, tree, options.tests)) for change in mutants(tree)]
        survivors = [change for change, survived in results if survived]
        print(f"{path.name}: {len(survivors)} of {len(results)} survive", *survivors, sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
