"""Rules detect. Each reads the same situation and lists what it finds; none warns the driver."""
