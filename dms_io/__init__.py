"""What enters and leaves: cameras, videos, tables, bags, messages and drawings."""
