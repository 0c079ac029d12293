"""Records and explains the mistakes that evaluating a template brings to light."""
