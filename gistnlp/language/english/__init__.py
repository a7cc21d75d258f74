"""What can be known of English without a model."""
