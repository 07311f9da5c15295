"""Deciding what a sheet adds to the books. An import does it twice: to rehearse, and to write."""
