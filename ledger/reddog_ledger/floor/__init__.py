"""The casino floor around the game: pure rules for its days, people, tables and money."""
