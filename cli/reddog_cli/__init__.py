"""The `reddog` command: a thin layer on `reddog_ledger.Ledger`."""

INTERRUPTED = 130
"""The exit status after Ctrl-C."""
