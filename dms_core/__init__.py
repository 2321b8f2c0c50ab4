"""The types that cross stages, frames and rotations, and the settings."""
