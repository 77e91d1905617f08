"""The command line: thin calls into the API, and tables of what comes back."""
