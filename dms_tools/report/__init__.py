"""report.html, of one drive or of many."""
