"""A derivation as a document, in a chosen format and notation."""
