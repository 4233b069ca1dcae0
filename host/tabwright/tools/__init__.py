"""The tools. A tool in any module here is found by itself."""
