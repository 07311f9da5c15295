"""Sheets as people save them, read into players, slips and hands. Nothing here knows the books.

A file becomes grids of text (`delimited`, `workbook`), then rows under a header (`sheet`), whose
`cells` are read by `players`, `cage` or `hands`.
"""
