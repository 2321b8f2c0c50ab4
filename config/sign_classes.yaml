# What a sign detector's classes mean. For another detector, copy this file and name the copy in
# sign_source.classes_file. A class that is not listed is ignored.
format_version: 1
classes:
  # GTSRB, the German Traffic Sign Recognition Benchmark.
  0: {speed_limit_kmh: 20}
  1: {speed_limit_kmh: 30}
  2: {speed_limit_kmh: 50}
  3: {speed_limit_kmh: 60}
  4: {speed_limit_kmh: 70}
  5: {speed_limit_kmh: 80}
  7: {speed_limit_kmh: 100}
  8: {speed_limit_kmh: 120}
  6: end_of_limit
  13: yield
  14: stop
  32: end_of_limit
  # Lanelet2's codes: a country, and its number for the sign.
  de205: yield
  de206: stop
  de274: {speed_limit_kmh: 30}
  de274_1: {speed_limit_kmh: 30}
  de274_2: end_of_limit
  de278: end_of_limit
  de282: end_of_limit
  de310: {speed_limit_kmh: 50}
  de311: end_of_limit
  usR1-1: stop
  usR1-2: yield
  stop_sign: stop
  # Our own words.
  stop: stop
  yield: yield
  end_of_limit: end_of_limit
  other: other
  # These are no signs. They raise no event, and `dms analyze` measures the gaze on them.
  vehicle: vehicle
  pedestrian: pedestrian
  billboard: billboard
  # A name that ends in * takes its limit from the number that stands there.
  de274-*: {speed_limit_kmh: "*"}
  de274_1-*: {speed_limit_kmh: "*"}
  de278-*: end_of_limit
  usR2-1-*: {speed_limit_mph: "*"}
  speed_limit_*: {speed_limit_kmh: "*"}
  # The rest of GTSRB asks nothing of the speed.
  9: other
  10: other
  11: other
  12: other
  15: other
  16: other
  17: other
  18: other
  19: other
  20: other
  21: other
  22: other
  23: other
  24: other
  25: other
  26: other
  27: other
  28: other
  29: other
  30: other
  31: other
  33: other
  34: other
  35: other
  36: other
  37: other
  38: other
  39: other
  40: other
  41: other
  42: other
