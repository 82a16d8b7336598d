"""Our models and tokenizers behind the interfaces of other libraries."""
