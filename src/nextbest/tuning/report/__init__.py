"""A tuner's pages and charts."""
