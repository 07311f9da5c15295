"""Deciding what a sheet adds to the books."""
