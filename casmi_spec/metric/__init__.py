"""The metric: the reference scorer, the fast one, c x r x e, ties and slot thresholds."""
