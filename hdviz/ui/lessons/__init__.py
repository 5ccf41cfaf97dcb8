"""The page that shows the lessons."""
