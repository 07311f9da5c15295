"""The ledger on a PostgreSQL server. `database.py` is the way in."""
