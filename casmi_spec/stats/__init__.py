"""Folds, weights, intervals, tests and nulls, for every study."""
