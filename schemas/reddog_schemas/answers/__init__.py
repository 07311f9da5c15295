"""What the API returns and `--json` prints. Fields may be added, never renamed or removed.

Instants are in the house's time zone, with their offset.
"""
