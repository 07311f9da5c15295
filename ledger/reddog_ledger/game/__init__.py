"""The game itself: pure functions, with no clock, randomness or storage."""
