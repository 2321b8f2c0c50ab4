"""The eye network: its examples, its layers and its training."""
