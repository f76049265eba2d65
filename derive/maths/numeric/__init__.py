"""Values of terms at seeded points, exact where possible and in ball arithmetic elsewhere."""
