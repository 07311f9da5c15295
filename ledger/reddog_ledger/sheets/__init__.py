"""Sheets as people save them, read into players, slips and hands, and then into events.

A file becomes a `grid` of text (`xlsx`, `ods`, `xls`, or CSV in `read`), then a `sheet` with a
`header` and a `body`, whose `cells` make `rows`. `intake` and `entering` hold
those against the books.

Whatever a person would see on the sheet and act on is either read or named. What is surely wrong
is a fault, and what may be wrong is a doubt.
"""
