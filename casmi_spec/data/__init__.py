"""What the tables mean: candidates, truth, submission, molecules, and the dataset that joins them."""
