"""Thin ROS 2 nodes around the stages, and RViz output."""
