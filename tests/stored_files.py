"""Files as released versions stored them."""

from pathlib import Path

AGENT_FOR_1_1 = Path(__file__).parent / "stored/mario-agent-1"
