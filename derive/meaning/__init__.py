"""What a page of notes claims: its formulas as terms, and what it says of their symbols."""
