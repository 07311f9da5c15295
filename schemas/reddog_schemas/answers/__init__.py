"""What the API returns and `--json` prints.

Instants are in the house's time zone, with their offset.
"""
