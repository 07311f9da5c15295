"""Deciding what a sheet adds to the books. An import does it twice: to check, and to write."""
