"""Proof in standard formats: a Merkle tree over the log, and signed checkpoints of it."""
