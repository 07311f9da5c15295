"""Sheets as people save them, read into players, slips and hands. Nothing here knows the books.

A file becomes grids of text (`delimited`, `workbook`, `ods`, `xls`), then rows under a header
(`read`, `body`), whose `cells` are read by `players`, `cage` or `hands`.

Whatever a person would see on the sheet and act on is either read or named. What is surely wrong
is one of the `faults`, and what may be wrong is one of the `doubts`. They are looked for in how a
cell is `shown`, in the `remarks` beside an entry, in the `leftovers` around the entries, in the
`totals`, and in the `sequence` of the times.
"""
