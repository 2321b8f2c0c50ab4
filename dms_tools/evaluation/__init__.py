"""`dms evaluate`: scores the product, and any peer, against labels."""
