# How the driver is told. WARNING and URGENT are alarms.
uint8 LOG=0      # The driver is not told.
uint8 INFO=1     # Shown.
uint8 WARNING=2  # Sounded.
uint8 URGENT=3   # Sounded, and more insistently.

uint8 value  # One of the constants above.
