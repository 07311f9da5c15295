"""Money, text, the calendar, the clock and errors: what every other package is written in."""
