"""The methods of `Ledger`, one file for each desk in the house. `desk.py` is the write path."""
