"""Files for people outside the ledger: evidence, bundles, journals, reports and backups."""
