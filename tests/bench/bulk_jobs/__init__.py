"""The jobs of `tests.bench.bulk`, and the scripts that do them."""
