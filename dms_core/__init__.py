"""The types that cross stages, frames and rotations, and the settings."""

__version__ = "0.5.0"
