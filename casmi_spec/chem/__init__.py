"""The only importer of RDKit: keys, skeletons, masses and distances between structures."""

# The values of this package's tasks are cached under this library's release, and workers must have the same.
TASKS_DEPEND_ON = "RDKit"
