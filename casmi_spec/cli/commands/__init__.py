"""Each module defines `command`. They import only click and the lazy API, so that `--help` stays quick."""
