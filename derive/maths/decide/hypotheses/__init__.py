"""The hypotheses of a claim, put in the forms that a point is built from."""
