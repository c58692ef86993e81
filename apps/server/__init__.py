"""HTTP, MCP and the dashboard, for a run. They need the `agents` extra."""

from gbcore.support.extras import extra

for _library in ("fastapi", "uvicorn", "mcp"):
    extra(_library, "agents")
