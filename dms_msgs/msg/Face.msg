# The driver's face in one image. Published for every image, face or not.
# It holds pictures of the eyes: record it only where you would record the camera.
std_msgs/Header header  # The image's stamp and optical frame.
Sighting sighting       # The arrays of landmarks and crops are empty unless this is DRIVER.
uint32 driver_id        # Changes when another face is taken for the driver. Not an identity.
float32 confidence      # That the landmarks lie on a face, 0 to 1.

uint32 image_width      # In pixels.
uint32 image_height     # In pixels.
float64[4] intrinsics   # fx, fy, cx, cy in pixels: from CameraInfo, or from the field of view.
float64[] distortion    # OpenCV's coefficients; empty for none.
bool fisheye            # True if the coefficients are of the equidistant model.

float32[] landmarks     # 468 mesh points as x, y, depth, in pixels. Depth grows away from the camera.
uint16 crop_width       # Of each eye's crop, in pixels.
uint16 crop_height      # Of each eye's crop, in pixels.
uint8[] eye_crops       # Two grey pictures, row by row: the driver's right eye, then the left.

HeadPose trail          # Valid when the mesh has lost a moving head: where it seems to have turned.
