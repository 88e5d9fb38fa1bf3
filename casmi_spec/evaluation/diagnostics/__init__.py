"""Can the channels and the holdout be trusted? One question a file."""
