"""The true values of terms at a point, with no stand-ins."""
