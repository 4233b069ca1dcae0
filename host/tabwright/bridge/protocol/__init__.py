"""The messages between host and extension, one module per subject.

`extension/src/protocol.ts` is generated from these by `build/protocol_types.py`.
"""
