"""Figures as data. Nothing here prints, and nothing here writes."""
