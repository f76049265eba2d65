"""Reading a claim whose hypotheses are all stated: text in, a `Claim` out."""
