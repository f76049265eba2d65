"""What is known of each symbol: its shape, its range, and what it depends on."""
