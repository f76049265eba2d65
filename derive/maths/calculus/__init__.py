"""Rules that carry out derivatives, integrals, sums, limits and expectations."""
