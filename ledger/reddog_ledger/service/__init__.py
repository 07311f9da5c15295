"""Running commands and answering reads: for a `Ledger`, for a server, and for its terminals."""
