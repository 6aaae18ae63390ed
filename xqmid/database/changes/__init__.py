"""What is new in a source or view since it was last read, and the history of that."""
