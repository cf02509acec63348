"""A model interviews a person, and then ranks the pool for them."""
