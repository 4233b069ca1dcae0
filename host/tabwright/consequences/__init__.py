"""Whether an action pays, deletes, sends or changes who has access. It is judged from the page, without a model."""
