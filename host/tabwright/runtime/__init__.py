"""Running commands: natively, in bubblewrap, in Docker or in WASM."""
