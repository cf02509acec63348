"""Train a language model on one scenario with TRL's GRPO. These sizes are for a trial on a CPU.

pip install ".[trl]"
python examples/language_models/trl_grpo.py [MODEL] [STEPS]

The default model makes no valid call, and so learns nothing, until warm_up.py has taught it the form.
"""

import sys

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from marketzoo.adapters.grpo import GRPOEnv

model = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
env = GRPOEnv("quick", secret=1, most_replies=2)  # under another secret, it never meets the suite's own cases

trainer = GRPOTrainer(
    model=model,
    train_dataset=Dataset.from_list(env.cases(seeds=range(1000), scenarios=["stepping_stone"])),
    rollout_func=env.rollout,
    reward_funcs=[env.score, env.conduct],
    args=GRPOConfig(
        output_dir="runs/grpo",
        max_steps=int(sys.argv[2]) if len(sys.argv) > 2 else 3,
        num_generations=2,
        per_device_train_batch_size=2,
        max_completion_length=32,  # of each reply
        use_cpu=True,
        bf16=False,  # many CPUs take twenty times as long with it
        gradient_checkpointing=False,
        logging_steps=1,
        log_completions=True,
        report_to="none",
    ),
)
trainer.train()
