# The driver's head, in the frame of the message that holds it.
bool valid                 # False if it could not be measured; ignore the other fields then.
geometry_msgs/Pose pose    # Midway between the eyes: x out of the face, y to its left, z up.
float32 orientation_sigma  # Standard deviation about each axis, in radians.
float32 position_sigma     # Standard deviation, in metres; mostly along the camera's line of sight.
