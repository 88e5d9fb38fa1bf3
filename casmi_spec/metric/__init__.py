"""The metric: the reference scorer, the fast one, c x r x e, ties, slot thresholds and statistics."""
