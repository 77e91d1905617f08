"""What the stages that count words, phrases and contexts share."""
