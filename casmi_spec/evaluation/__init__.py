"""One question a file: score, evaluate, explain, compare, tune, and the diagnostics."""
