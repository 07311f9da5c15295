"""Replay, and the small checks that make up an audit. Each yields findings and changes nothing."""
