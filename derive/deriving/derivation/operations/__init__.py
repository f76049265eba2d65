"""The public methods of a derivation, by subject. Each proposes a row, which `Steps` proves."""
