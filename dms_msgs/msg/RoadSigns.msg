# The signs in sight. Publish at 4 Hz or more: a sign absent for half a second has been passed.
std_msgs/Header header  # When they were seen, on the same clock as the images.
RoadSign[] signs        # In any order.
