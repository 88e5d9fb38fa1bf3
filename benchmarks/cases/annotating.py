"""`annotate` on 1,000 and 10,000 features x 3 engines x 50 candidates, with SIMULATED scores."""

from benchmarks.simulated import LISTED, Study
from casmi_spec.io.write import write_table

USUAL, LARGE, KNOWN = 1_000, 10_000, 100


def write_study(data, folder, features):
    """Files in the columns of SIRIUS and GNPS, a candidates table, and the answers of some features."""
    study = Study(data, features)
    tables = {
        "sirius.tsv": study.sirius(),
        "gnps.tsv": study.gnps(),
        "fragmenter.csv": study.candidates(),
        "standards.csv": study.answers(KNOWN),
    }
    folder.mkdir()
    for file, columns in tables.items():
        write_table(columns, folder / file)
    return [str(folder / file) for file in tables]


def run(bench):
    cache, page, output = bench.empty_cache(), bench.scratch / "annotations.html", bench.scratch / "out.csv"
    # The large study comes first, and leaves the cache warm for nearly every structure of the usual one.
    for features in (LARGE, USUAL):
        *engines, standards = write_study(bench.data, bench.scratch / str(features), features)
        size = f"{features:,} features x 3 engines x {LISTED} candidates"
        everything = ("--truth", standards, "--max-error", "0.1", "--html", page)
        first = bench.cli("annotate", *engines, "-o", output, *everything, cache=cache)
        if features == LARGE:
            bench.record(f"`annotate`, {size}, cold, with {KNOWN} known answers and the page", first)
        # Without the answers, a few other candidates are shown, so this fills the cache with those.
        bench.cli("annotate", *engines, "-o", output, cache=cache)
        runs = {
            "to CSV": bench.cli("annotate", *engines, "-o", output, cache=cache),
            "to CSV, API": bench.api(f"casmi_spec.annotate({engines!r}, {str(output)!r})", cache=cache),
            "to a workbook": bench.cli("annotate", *engines, "-o", output.with_suffix(".xlsx"), cache=cache),
            f"with {KNOWN} known answers and the page": bench.cli(
                "annotate", *engines, "-o", output, *everything, cache=cache
            ),
        }
        for work, timed in runs.items():
            assert timed.result["n_annotated"] == features
            bench.record(f"`annotate`, {size}, warm, {work}", timed)
