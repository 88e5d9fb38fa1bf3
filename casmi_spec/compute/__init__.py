"""Costly work on many texts: tasks, the cache, workers and the cluster. Knows no chemistry."""
