# A measured number. The field that holds it gives the unit.
bool valid     # False if it could not be measured; the other fields are then zero.
float32 value  # The best estimate.
float32 sigma  # Its standard deviation.
