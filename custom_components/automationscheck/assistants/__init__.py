"""The API for conversation agents and Home Assistant's MCP server."""
