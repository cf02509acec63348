"""Claude, or any OpenAI-compatible model, as a player in any market.

`LLMPlayer` sits in a seat. Under it is `LLMClient`, which makes one recorded, retried and costed request,
for plain text (`ask`) or for JSON that fits a schema (`ask_json`); judges and interviewers use that.
Both take the fields of `LLMOptions` as keywords. A provider's SDK is imported by the first live request.
"""

from market_agents.llm.client import LLMClient
from market_agents.llm.errors import BadAnswer, ProviderDown
from market_agents.llm.options import LLMOptions
from market_agents.llm.player import LLMPlayer
from market_agents.llm.prompts import Shown, prompts_of

__all__ = ["BadAnswer", "LLMClient", "LLMOptions", "LLMPlayer", "ProviderDown", "Shown", "prompts_of"]
