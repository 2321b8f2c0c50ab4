# A measured direction, in the frame of the message that holds it.
bool valid                    # False if it could not be measured; ignore the other fields then.
geometry_msgs/Vector3 vector  # A unit vector.
float32 sigma                 # Its standard deviation about each axis, in radians.
