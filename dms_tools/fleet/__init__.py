"""Many drives at once: the manifest, the workers, and the comparison of groups."""
