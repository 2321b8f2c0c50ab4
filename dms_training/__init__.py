"""What the product learns from its own renders."""
