"""Wikipedia's dumps and markup, and WikiExtractor's output."""
