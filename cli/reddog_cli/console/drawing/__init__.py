"""The screen as lines of styled text. Every colour repeats something that is also in words."""
