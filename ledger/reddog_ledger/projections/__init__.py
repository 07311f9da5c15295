"""Tables made from the log, one file for each: its shape, how records change it, its queries."""
