"""Follows a whole run, and tells the terminal, `status` and the live page the same of it."""
