"""A claim -> a verdict: proof, counterexample, repair."""
