"""The `dms` command and the offline chain."""
