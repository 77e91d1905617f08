"""From dependency trees to contexts, by a table of recipes."""
