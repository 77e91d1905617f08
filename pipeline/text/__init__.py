"""What is done to running text: cleaning it, and finding its sentences, its tokens and their case."""
