"""The sets of `tests.bench.tasks`. Each half has its own file, so that one can tune without seeing the reporting half.

A model wrote the requests and forms, and labelled their answers.
"""
