"""`dms calibrate`: from labelled glances to a profile."""
