"""Training and evaluating language understanding."""
