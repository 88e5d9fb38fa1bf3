"""Sizes past which input is refused. docs/formats.md lists them."""

SMILES_CHARACTERS = 20_000
# Standard InChI stops here, so a larger structure has no key under any scorer.
HEAVY_ATOMS = 1_023
RINGS = 200

SUBMISSION_BYTES = 256 * 2**20
POLICY_BYTES = 256 * 2**10
MODEL_BYTES = 256 * 2**20
YAML_NESTING = 32
YAML_NODES = 20_000
HEADER_SEARCH_LINES = 50
HEADER_SEARCH_BYTES = 2**20
WORKBOOK_BYTES = 2**30
WORKBOOK_CELLS = 20_000_000
ZIP_FILES = 500_000
ZIP_BYTES = 16 * 2**30
# Sums of squares of scores must stay finite.
SCORE = 1e100
CHANNELS = 100
POOL_ROWS = 50_000_000
