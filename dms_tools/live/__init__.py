"""`dms live`: a camera through the monitor, shown on a page."""
