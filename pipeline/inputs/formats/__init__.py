"""A file for each input format, and what several of them share. `../table.py` lists them."""
