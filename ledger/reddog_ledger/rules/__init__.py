"""The rule book: pure functions that the write path and the audit both call."""
