# One camera's measurements of the driver. Published for every image, face or not.
std_msgs/Header header  # The image's stamp and optical frame: x right, y down, z forward.
Sighting sighting       # Unless this is DRIVER, only a head that has turned out of sight is valid.
uint32 driver_id        # Changes when another face is taken for the driver. Not an identity.
HeadPose head           # Its distance assumes a face of average size.
Direction gaze          # Invalid for shut eyes. For hidden ones, the head's direction, with a wide sigma.
Estimate lid_gap        # Between the lids, in metres. Invalid when neither eye can be seen.
Estimate mouth_opening  # The gap between the lips, over the mouth's width.
