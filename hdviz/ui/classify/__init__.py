"""The Classify page: a visitor's files, how they were read, and what follows from them."""
