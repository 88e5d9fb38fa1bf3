"""Defaults that the command line shows and the API uses."""

SEED = 0
FOLDS = 5
PERMUTATIONS = 10_000
NULL_DRAWS = 2_000
ALPHA = 0.05
# The size of the contest's test set.
LEADERBOARD_MOLECULES = 400
POLICY = "v4"
# Pieces cut for one molecule, which is a few seconds of work.
FRAGMENT_BUDGET = 5_000_000
SOLVER_SECONDS = 60.0
CONFORMANCE_SECONDS = 60
MASS_PPM = 10.0
SWEEP_PPM = (1.0, 2.0, 5.0, 10.0, 20.0, 50.0)
MASS_FLOOR_MDA = 2.0
# One team's estimate of the shares of novelty classes 1, 2 and 3: a default to vary, not a fact.
CLASS_PRIOR = (0.16, 0.45, 0.39)
