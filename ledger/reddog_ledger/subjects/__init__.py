"""The rule book. Each subject holds its commands' behaviour and its events' rules, and is pure."""
