"""The shapes of everything the ledger is asked, stores or answers. No rules live here."""
