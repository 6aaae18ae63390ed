"""The stages of a repair: what a changed page offers, which old field is which, remapping and verifying."""
