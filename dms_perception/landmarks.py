"""Which of the mesh's 478 points is which. Pairs list the driver's right eye first."""

import numpy as np

COUNT = 478
FACE_COUNT = 468

# The outer corner, the lower lid inwards, the inner corner, then the upper lid inwards.
EYE_OUTLINES = np.array(
    [
        [33, 7, 163, 144, 145, 153, 154, 155, 133, 246, 161, 160, 159, 158, 157, 173],
        [263, 249, 390, 373, 374, 380, 381, 382, 362, 466, 388, 387, 386, 385, 384, 398],
    ]
)
OUTER_CORNERS = EYE_OUTLINES[:, 0]
INNER_CORNERS = EYE_OUTLINES[:, 8]
LOWER_LIDS = EYE_OUTLINES[:, 3:6]
UPPER_LIDS = EYE_OUTLINES[:, 11:14]
IRISES = np.arange(FACE_COUNT, COUNT).reshape(2, 5)  # The centre, then four on the rim.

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
