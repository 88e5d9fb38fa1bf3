"""The only importer of RDKit: keys, skeletons, masses and distances between structures."""
