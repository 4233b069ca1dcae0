"""Files as people make them: text in any encoding, documents and tables."""
