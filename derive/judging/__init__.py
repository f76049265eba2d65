"""The walk down a page: each step gets its verdict, and each slip its blame."""
