"""`dms doctor`: checks a set-up, and names each remedy."""
