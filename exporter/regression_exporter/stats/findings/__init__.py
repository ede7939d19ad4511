"""A model's findings and its state: decided here, once. Every output only renders them."""
