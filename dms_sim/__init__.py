"""The simulated driver: a script becomes frames with exact truth."""
