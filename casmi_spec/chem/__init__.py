"""The only importer of RDKit: keys, skeletons, masses, and the cache and workers that make them fast."""
