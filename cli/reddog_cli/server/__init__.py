"""`reddog serve`: the API and the pages, over HTTP."""
