"""Obligations in, results out: identities, equations, inequalities, shapes."""
