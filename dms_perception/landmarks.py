"""Which of the mesh's 468 points is which. Pairs list the driver's right eye first."""

import numpy as np

COUNT = 468

OUTER_CORNERS = np.array([33, 263])
INNER_CORNERS = np.array([133, 362])
INNER_LIPS = (13, 14)
MOUTH_CORNERS = (61, 291)

# The forehead, nose, temples and cheekbones: points that talking and blinking leave in place.
RIGID = np.array(
    [
        *(10, 151, 9, 168, 6, 197, 195, 5, 4, 1, 2),
        *(109, 67, 103, 54, 21, 162, 127, 234, 143, 116, 117, 119, 129, 33, 133),
        *(338, 297, 332, 284, 251, 389, 356, 454, 372, 345, 346, 348, 358, 263, 362),
    ]
)
