"""From a document's text to clean paragraphs."""
