"""The ledger on a PostgreSQL server. `server.py` is the way in."""
