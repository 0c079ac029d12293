"""The code of the child process. It patches Home Assistant, so the integration imports only its tables."""
