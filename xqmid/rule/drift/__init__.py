"""What a rule's output looks like, and noticing when a page no longer gives that."""
