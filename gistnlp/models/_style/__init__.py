"""Style transfer and its evaluators. Importing this package registers them."""
