"""Pure functions over text: redaction, search terms, entities and error signatures."""
