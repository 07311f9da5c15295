"""The `reddog` command: a thin layer on `reddog_ledger.Ledger`."""
