"""All that writes configuration: checking drafts, and saving them."""
