"""The commands that are written by hand. All the others are made from their shapes."""
