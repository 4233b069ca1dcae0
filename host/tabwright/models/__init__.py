"""Models: one module per wire protocol, and the embedded model."""
