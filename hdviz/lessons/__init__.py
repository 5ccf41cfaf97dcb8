"""The lessons. Each module here that defines `LESSON` is one; `lesson.py` says what it holds."""
