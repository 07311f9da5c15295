"""What the log folds into, and the guards that the subjects share. All of it is pure."""
