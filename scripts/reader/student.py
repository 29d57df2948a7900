"""The student: the shipped network in PyTorch, trained on the labels and on the teacher's probabilities."""

import time
from pathlib import Path

import numpy as np
import torch
from examples import Example
from numba import njit
from objective import Labels, loss
from torch import nn

from saywhy.arrays import bounds_of, gather, owners
from saywhy.mining.tagger.labels import FLAG
from saywhy.mining.tagger.layers import LANES
from saywhy.mining.tagger.network import WIDTH, shapes_of
from saywhy.text.tokenize import tokenize
from saywhy.text.tokens import Tag
from saywhy.text.vectors import known_words

LAYERS = 3
BATCH = 160  # Sentences
RATE, MATRIX_RATE, OFFSET_RATE = 6e-3, 0.01, 0.15
UNKNOWN = 0.02  # The share of tokens read as unknown words, so that their row is learned
NOISE = 0.1  # Added to each word's embedding


@njit(fastmath=True, error_model="numpy")
def _scan(u: np.ndarray, bounds: np.ndarray, h: np.ndarray, grad: np.ndarray, du: np.ndarray) -> None:
    """The recurrence into h or, given its gradient, the gradient of u into du."""
    half = WIDTH // 2
    one, mid, zero = np.float32(1), np.float32(0.5), np.zeros(WIDTH, np.float32)
    for s in range(len(bounds) - 1):
        length = bounds[s + 1] - bounds[s]
        for side in (0, half):
            first, way = (bounds[s + 1] - 1, -1) if side else (bounds[s], 1)
            carried = np.zeros(half, np.float32)
            for step in range(length - 1, -1, -1) if len(grad) else range(0, length, 1):
                t = first + way * step
                before = (h[t - way] if step else zero)[side:]
                z, g = u[t, side:], u[t, WIDTH + side :]
                if len(grad):
                    given, dz, dg = grad[t, side:], du[t, side:], du[t, WIDTH + side :]
                    for k in range(half):
                        scale, total = one / (one + abs(g[k])), given[k] + carried[k]
                        carried[k] = total * (mid + mid * g[k] * scale)
                        dz[k] = (total - carried[k]) * (z[k] > 0)
                        dg[k] = total * (before[k] - max(z[k], zero[k])) * mid * scale * scale
                else:
                    out = h[t, side:]
                    for k in range(half):
                        new = max(z[k], zero[k])
                        out[k] = new + (mid + mid * g[k] / (one + abs(g[k]))) * (before[k] - new)


class Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(context, u: torch.Tensor, bounds: np.ndarray) -> torch.Tensor:
        h = np.empty((len(u), WIDTH), np.float32)
        context.saved = u.detach().numpy(), bounds, h
        _scan(*context.saved, h[:0], h[:0])
        return torch.from_numpy(h)

    @staticmethod
    def backward(context, grad: torch.Tensor) -> tuple[torch.Tensor, None]:
        du = np.empty_like(context.saved[0])
        _scan(*context.saved, grad.contiguous().numpy(), du)
        return torch.from_numpy(du), None


class Student(nn.Module):
    """A word's embedding is an offset plus a function of its pretrained features, which covers rare words."""

    def __init__(self, features: np.ndarray) -> None:
        super().__init__()
        self.features = torch.from_numpy(features)
        self.project = nn.Sequential(nn.Linear(features.shape[1], 192), nn.GELU(), nn.Linear(192, WIDTH))
        self.register_buffer("offsets", torch.zeros(len(features), WIDTH))
        self.shapes = nn.Parameter(torch.zeros(2 * len(Tag), WIDTH))
        self.recurrent = nn.ModuleList(nn.Linear(WIDTH, 2 * WIDTH) for _ in range(LAYERS))
        self.hidden, self.head = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, LANES)

    def embed(self, rows: torch.Tensor | slice, offsets: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            return self.project(self.features[rows]).float() + offsets

    def forward(self, x: torch.Tensor, bounds: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        with torch.autocast("cpu", torch.bfloat16):
            for layer in self.recurrent:
                x = x + Recurrence.apply(layer(x).float(), bounds)
            logits = self.head(self.hidden(x).relu()).float()
        sentence = torch.from_numpy(owners(bounds)).long()[:, None].expand(-1, FLAG.stop - FLAG.start)
        flags = torch.full((len(bounds) - 1, sentence.shape[1]), -99.0)
        return logits, flags.scatter_reduce(0, sentence, logits[:, FLAG], "amax")

    @torch.no_grad()
    def save(self, path: Path) -> None:
        def layer(linear: nn.Linear) -> np.ndarray:
            return torch.vstack([linear.weight.T, linear.bias]).numpy()

        words = self.embed(slice(None), self.offsets).numpy()
        scales = np.abs(words).max(1) / 127
        np.savez(
            path,
            words=np.round(words / scales[:, None]).astype(np.int8),
            scales=scales,
            shapes=self.shapes.numpy(),
            recurrent=np.stack([layer(linear) for linear in self.recurrent]),
            hidden=layer(self.hidden),
            head=layer(self.head),
        )


def train(student: Student, examples: list[Example], epochs: float, checkpoint: Path) -> None:
    rng, tokens = np.random.default_rng(0), tokenize([example.text for example in examples])
    bounds = bounds_of([len(example.starts) for example in examples])
    rows, shapes = tokens.words.lookup(known_words())[tokens.word], shapes_of(tokens).astype(np.int64)
    order = np.concatenate([rng.permutation(len(examples)) for _ in range(int(epochs) + 1)])
    steps = int(epochs * len(examples)) // BATCH
    # Muon trains the hidden matrices further than Adam does in the same time.
    layers = *student.recurrent, student.hidden, student.project[0], student.project[2]
    matrices = [layer.weight for layer in layers]
    others = [weights for weights in student.parameters() if all(weights is not m for m in matrices)]
    optimizers = {
        torch.optim.Muon(matrices, weight_decay=0.02): MATRIX_RATE,
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.03, fused=True): RATE,
    }
    squares = torch.full((len(student.offsets), 1), 2e-6)  # Adagrad's start keeps rare words' offsets small.
    noise, started, losses = NOISE * torch.randn(1 << 16, WIDTH), time.time(), []
    for step, chosen in enumerate(order[: steps * BATCH].reshape(-1, BATCH), 1):
        at, local = gather(bounds, chosen)
        used, word = map(
            torch.from_numpy, np.unique(rows[at] * (rng.random(len(at)) > UNKNOWN), return_inverse=True)
        )
        offsets = student.offsets[used].requires_grad_()
        x = student.embed(used, offsets).index_select(0, word)
        x = (
            x
            + student.shapes.index_select(0, torch.from_numpy(shapes[at]))
            + noise[rng.integers(1 << 15) :][: len(at)]
        )
        error = loss(*student(x, local), Labels.of([examples[index] for index in chosen]))
        error.backward()
        nn.utils.clip_grad_norm_(student.parameters(), 1.0)
        pace = min(step / 100, 1, 1.5 * (1 - step / steps))
        for optimizer, rate in optimizers.items():
            optimizer.param_groups[0]["lr"] = rate * pace
            optimizer.step()
        student.zero_grad()
        squares[used] += offsets.grad.square().mean(1, True)
        student.offsets[used] -= OFFSET_RATE * pace * offsets.grad / squares[used].sqrt()
        losses.append(error.item())
        if step % 1000 == 0 or step == steps:
            print(
                f"{step}/{steps} loss {np.mean(losses[-500:]):.4f} {time.time() - started:.0f} s", flush=True
            )
            student.save(checkpoint)
