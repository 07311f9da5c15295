"""The ledger as one transaction sees it, and the way new records enter it."""
