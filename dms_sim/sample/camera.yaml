image_width: 640
image_height: 480
camera_name: simulated
camera_matrix:
  rows: 3
  cols: 3
  data: [554.2563, 0, 319.5, 0, 554.2563, 239.5, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [0, 0, 0, 0, 0]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]
projection_matrix:
  rows: 3
  cols: 4
  data: [554.2563, 0, 319.5, 0, 0, 554.2563, 239.5, 0, 0, 0, 1, 0]
