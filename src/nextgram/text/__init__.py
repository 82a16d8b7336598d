"""From files to token ids: sources → Documents → Batch → Encoded → Corpus."""
