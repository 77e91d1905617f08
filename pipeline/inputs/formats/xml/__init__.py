"""XML: TEI, JATS, and any other by the tag of its records."""
