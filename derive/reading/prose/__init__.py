"""A page's sentences, their scopes, and the evidence that they give."""
