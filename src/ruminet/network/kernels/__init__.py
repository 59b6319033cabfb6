"""The compiled twin of `plain.py`, which takes many networks at a time."""
