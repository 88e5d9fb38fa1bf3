"""One module a subject, each with `run(bench)`."""
