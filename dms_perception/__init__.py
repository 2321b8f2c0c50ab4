"""Pixels to measurements: the face, head pose, gaze and eyelids."""
