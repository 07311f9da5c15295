"""Answers as lines of plain text."""
