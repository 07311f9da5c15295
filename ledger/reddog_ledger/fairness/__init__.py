"""The statistics behind the fairness report. They are pure, and know nothing of the log."""
