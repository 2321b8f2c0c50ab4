"""What the rest of the car publishes, as our samples. Nodes and bags both read it here."""
