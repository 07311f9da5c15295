"""Connections, locks, keys and the log. Nothing outside this package knows the engine."""
