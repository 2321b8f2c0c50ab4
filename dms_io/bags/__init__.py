"""ROS bags, with no ROS installed."""
