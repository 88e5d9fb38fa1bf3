"""Rewrites schemas/ and docs/policy-reference.md from the models: `python -m scripts.generate`."""

from pathlib import Path

from scripts.policy_reference import reference_page
from scripts.schemas import schema_files

ROOT = Path(__file__).parent.parent


def generated_files():
    return {
        **{ROOT / "schemas" / name: text for name, text in schema_files().items()},
        ROOT / "docs" / "policy-reference.md": reference_page(),
    }


if __name__ == "__main__":
    files = generated_files()
    for stale in set((ROOT / "schemas").iterdir()).difference(files):
        stale.unlink()
    for path, text in files.items():
        path.write_text(text, encoding="utf-8", newline="\n")
