"""The shapes of everything the ledger stores or answers. No rules live here."""
