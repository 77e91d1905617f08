"""Takes blocks of input through cleaning, sentences and tokens."""
