"""What models get wrong in the form of a reply, put right in the same way for every wire."""
