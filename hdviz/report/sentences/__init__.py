"""What each picture means, in words that follow from its numbers."""
