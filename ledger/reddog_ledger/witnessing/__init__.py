"""Sending checkpoints to witnesses (c2sp.org/tlog-witness)."""
