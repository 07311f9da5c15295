"""A `Ledger` that is kept by a server, and the routes that both ends agree on."""
