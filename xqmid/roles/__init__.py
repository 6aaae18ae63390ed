"""What a field means, whatever it is called: the vocabulary of roles, and the model that assigns them."""
