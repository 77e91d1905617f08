"""PDF: lines with their places, what is only in the margins, and the paragraphs that the rest makes."""
