"""What a model may do. `rules` decides, `guard` asks and enforces, `scope` remembers, `sites` reads addresses."""
