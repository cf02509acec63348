"""Give one pass of `quick` to a small model of Hugging Face's, through `text_env` and with no server.

pip install ".[trl]"
python examples/language_models/small_model.py [SCENARIO ...]
"""

import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

import marketzoo
from marketzoo.adapters.grpo import GRPOEnv

MODEL, LONGEST_REPLY = "HuggingFaceTB/SmolLM2-135M-Instruct", 40
START = '{"calls": [{"tool": "'

tokenizer = AutoTokenizer.from_pretrained(MODEL)
model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)


def opening_of(tool):
    """A model of this size can't keep to the form, so it is held to it as far as the first argument."""
    required = tool["parameters"].get("required")
    arguments = f'{{"{required[0]}":' if required else "{}}]}" + tokenizer.eos_token
    return tokenizer.encode(f'{tool["name"]}", "arguments": {arguments}')


def reply_to(prompt, openings, cache):
    """Greedy. `cache` holds the start of the prompt, and is left holding all but its last token."""
    written, unread = [], prompt[cache.get_seq_length() :] + tokenizer.encode(START)
    while len(written) < LONGEST_REPLY and tokenizer.eos_token_id not in written:
        allowed = {each[len(written)] for each in openings if each[:-1][: len(written)] == written}
        if len(allowed) == 1:
            (token,) = allowed
        else:
            logits = model(torch.tensor([unread]), past_key_values=cache, logits_to_keep=1).logits[0, -1]
            token, unread = max(allowed, key=logits.__getitem__) if allowed else int(logits.argmax()), []
        written.append(token)
        unread.append(token)
        if tokenizer.decode(written).endswith("]}"):
            break
    cache.crop(len(prompt) - 1 - cache.get_seq_length())
    return START + tokenizer.decode(written, skip_special_tokens=True)


torch.set_grad_enabled(False)
for scenario in sys.argv[1:] or [case["prompt"].split()[0] for case in GRPOEnv("quick").cases([0])]:
    _, tools = marketzoo.text_env(scenario=scenario).reset()
    openings, cache = [opening_of(tool["function"]) for tool in tools], DynamicCache()
    env = marketzoo.text_env(scenario=scenario, options={"tool_mode": "json"})
    env.reset(seed=0)
    while not env.done:
        text = tokenizer.apply_chat_template(env.messages, tokenize=False, add_generation_prompt=True)
        prompt = tokenizer.encode(text)
        if len(prompt) + 2 * LONGEST_REPLY > tokenizer.model_max_length:
            break
        reply = reply_to(prompt, openings, cache)
        new_messages, _, _ = env.step(reply)
        print(f"  {reply!r} -> {[each['content'][:80] for each in new_messages[:1]]}", flush=True)
    env.idle_to_the_end()
    print(f"{scenario}: {env.result().score.value:.2f}", flush=True)
