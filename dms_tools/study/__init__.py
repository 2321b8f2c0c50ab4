"""The measures of a study, worked out from a drive's results. docs/measures.md defines them."""
