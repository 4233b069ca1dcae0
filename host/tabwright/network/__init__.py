"""The user's proxy and certificates, for every connection that the host makes."""
