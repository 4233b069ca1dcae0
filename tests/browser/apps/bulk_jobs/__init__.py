"""The jobs of test_bulk_jobs.py, and the scripts that do them."""
