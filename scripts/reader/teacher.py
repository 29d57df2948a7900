"""The teacher: RoBERTa, fine-tuned to tag opinions, which then labels sentences for the student."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from examples import Example
from objective import Labels, loss
from transformers import AutoModel, AutoTokenizer

from saywhy.mining.tagger.labels import CATEGORY, FLAG, LEVEL, OUTPUTS, ROLE

BASE = "FacebookAI/roberta-base"
FROZEN_LAYERS = 4
LONGEST = 96  # Word pieces


class Teacher(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BASE, add_prefix_space=True)
        # Dropout inside the encoder costs a third of the time on a CPU.
        settings = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
        self.encoder = AutoModel.from_pretrained(
            BASE, add_pooling_layer=False, attn_implementation="eager", **settings
        )
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, OUTPUTS)

    def forward(self, batch: list[Example]) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of all tokens, each read at its first word piece, and those of the sentences' flags."""
        texts = [example.text for example in batch]
        pieces = self.tokenizer(
            texts, padding=True, truncation=True, max_length=LONGEST, return_offsets_mapping=True
        )
        rows, columns = [], []
        for row, (example, offsets) in enumerate(zip(batch, pieces["offset_mapping"], strict=True)):
            characters = np.cumsum(np.frombuffer(example.text.encode(), np.uint8) & 0xC0 != 0x80) - 1
            ends = np.maximum.accumulate([end for _, end in offsets])
            columns.append(np.searchsorted(ends, characters[example.starts], "right").clip(max=len(ends) - 1))
            rows.append(np.full(len(example.starts), row))
        inputs = {name: torch.tensor(pieces[name]) for name in ("input_ids", "attention_mask")}
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(**inputs).last_hidden_state
        logits = self.head(torch.nn.functional.dropout(states.float(), 0.1, self.training))
        return logits[np.concatenate(rows), np.concatenate(columns)], logits[:, 0, FLAG]

    def batches(self, examples: list[Example], pieces: int, rng: np.random.Generator) -> list[list[Example]]:
        """Batches of like length, in random order."""
        lengths = np.array([len(ids) for ids in self.tokenizer([e.text for e in examples])["input_ids"]])
        order = np.argsort(lengths + rng.random(len(lengths)))
        groups = np.split(order, np.flatnonzero(np.diff(np.cumsum(lengths[order]) // pieces)) + 1)
        return [[examples[index] for index in groups[group]] for group in rng.permutation(len(groups))]


def train(teacher: Teacher, examples: list[Example], epochs: int, rate: float, checkpoint: Path) -> None:
    rng = np.random.default_rng(0)
    steps = [batch for _ in range(epochs) for batch in teacher.batches(examples, 640, rng)]
    tuned = [weights for weights in teacher.encoder.parameters() if weights.requires_grad]
    groups = [{"params": tuned}, {"params": teacher.head.parameters(), "lr": 10 * rate}]
    optimizer = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda s: min((s + 1) / 40, 1 - s / len(steps)))
    teacher.train()
    started, losses = time.time(), []
    for step, batch in enumerate(steps, 1):
        error = loss(*teacher(batch), Labels.of(batch))
        error.backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(error.item())
        if step % 25 == 0:
            print(
                f"{step}/{len(steps)} loss {np.mean(losses[-25:]):.3f} {time.time() - started:.0f} s",
                flush=True,
            )
        if step % 250 == 0 or step == len(steps):
            torch.save(teacher.state_dict(), checkpoint)


@torch.inference_mode()
def label(teacher: Teacher, examples: list[Example]) -> Iterator[Example]:
    """The examples with the teacher's probabilities as their labels, in another order."""
    teacher.eval().encoder.bfloat16()
    for batch in teacher.batches(examples, 1024, np.random.default_rng(0)):
        logits, flags = teacher(batch)
        heads = [logits[:, head].softmax(1) for head in (ROLE, LEVEL, CATEGORY)]
        labels = torch.cat([*heads, logits[:, FLAG] * 0], 1).split([len(e.starts) for e in batch])
        for example, rows, flagged in zip(batch, labels, flags.sigmoid(), strict=True):
            rows[:, LEVEL.start : CATEGORY.stop] *= (
                1 - rows[:, :1]
            )  # Only opinions have a level or a category.
            rows[0, FLAG] = flagged
            yield Example(example.text, example.starts, rows.numpy().astype(np.float16))
