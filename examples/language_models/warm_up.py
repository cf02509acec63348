"""Teach a small model the form of a reply, so that its rollouts differ and GRPO has something to learn from.

It is shown both answers to the offer in `stepping_stone` equally often, so it learns nothing of the skill.

python examples/language_models/warm_up.py runs/warm
"""

import json
import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import marketzoo

MODEL, STEPS = "HuggingFaceTB/SmolLM2-135M-Instruct", 9
tokenizer = AutoTokenizer.from_pretrained(MODEL)
model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
optimizer = torch.optim.AdamW(model.parameters(), lr=2e-4, fused=True)
env = marketzoo.text_env(scenario="stepping_stone", secret=1, options={"tool_mode": "json"})

for step in range(STEPS):
    messages, _ = env.reset(seed=step)
    ending = [{"role": "user", "content": messages[-1]["content"][-100:]}]
    shown = messages if step == STEPS - 1 else ending  # the whole prompt costs twenty times as much
    prompt = tokenizer.apply_chat_template(shown, tokenize=False, add_generation_prompt=True)
    calls = [{"tool": tool, "arguments": {"swap_id": 1}} for tool in ("accept_swap", "reject_swap")]
    replies = [json.dumps({"calls": [call]}) + tokenizer.eos_token for call in calls]
    tokens = tokenizer([prompt + reply for reply in replies], return_tensors="pt", padding=True).input_ids
    length = tokens.shape[1] - len(tokenizer.encode(prompt))
    logits = model(tokens[:, :-1], logits_to_keep=length).logits
    loss = torch.nn.functional.cross_entropy(logits.transpose(1, 2), tokens[:, -length:])
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    print(f"step {step}: loss {loss.item():.3f}", flush=True)

model.save_pretrained(sys.argv[1])
tokenizer.save_pretrained(sys.argv[1])
