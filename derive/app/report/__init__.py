"""Results as text, JSON, SARIF, GitHub annotations or an HTML page."""
