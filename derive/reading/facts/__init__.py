"""The equations in scope at a step, and the search for those that it uses."""
