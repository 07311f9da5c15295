"""What the ledger writes out: reports, evidence, journals, exports and backups."""
