#!/usr/bin/env python3
"""Compares Kiln with PyTorch on a GPU: products, and the losses and steps of examples/fit_image.

Kiln runs in processes of its own, since the two would otherwise share one copy of cuBLAS.
"""

import argparse
import itertools
import math
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import linear, relu

ORDER = 8192
WIDTHS = (8, 16, 17, 64, 128)
SEEDS = (1, 2, 3)
# As in examples/fit_image.
STEPS, BATCH, HIDDEN_LAYERS, OCTAVES = 1000, 1 << 14, 3, 8
RATE, WHOLE_DECAY, BETA1, BETA2, EPSILON, AVERAGE_DECAY = 0.01, 0.05, 0.9, 0.99, 1e-10, 0.95

Call = Callable[[], object]


def seconds_of(call: Call) -> float:
    """The median of batches of about 50 ms over half a second, as kiln_bench takes it."""

    def batch(calls: int) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    batch(3)
    calls = math.ceil(0.05 / batch(10))
    return statistics.median(batch(calls) for _ in range(10))


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def report(name: str, kiln: float, peer: float, unit: str) -> None:
    print(f"{name:34} kiln {kiln:9.4g}  peer {peer:9.4g} {unit:11} ratio {kiln / peer:.3f}", flush=True)


def peer_products() -> dict[str, Call]:
    a, b = torch.randn(2, ORDER, ORDER, device="cuda")
    half = a.half(), b.half(), a[0].half()
    brain = a.bfloat16(), b.bfloat16()
    byte = a.to(torch.float8_e4m3fn), b.to(torch.float8_e4m3fn).T
    scale = torch.tensor(0.5, device="cuda")
    layer = torch.compile(lambda x, weights, bias: relu(linear(x, weights, bias)))
    return {
        "f16": lambda: linear(*half[:2]),
        "bf16": lambda: linear(*brain),
        "fp8": lambda: torch._scaled_mm(*byte, scale, scale, out_dtype=torch.bfloat16),
        "layer": lambda: layer(*half),
    }


def compare_products(build: Path) -> None:
    for name, call in peer_products().items():
        call()
        kilns, theirs = [], []
        for _ in range(3):
            table = output_of(build / "bin/kiln_bench", f"--benchmark_filter=cuda/tensor/{name}/")
            kilns.append(float(table.splitlines()[-1].split()[1]))
            time.sleep(1)  # As long as Kiln takes to start, in which the GPU cools.
            theirs.append(1e3 * seconds_of(call))
        report(f"product {name}", statistics.median(kilns), statistics.median(theirs), "ms")


def philox(seed: int, count: int) -> torch.Tensor:
    """The first 32-bit words of Kiln's default generator, so that both sides see the same numbers."""
    low = 0xFFFFFFFF
    a = torch.arange(math.ceil(count / 4), device="cuda")
    b = c = d = torch.zeros_like(a)
    for step in range(10):
        first, second = 0xD2511F53 * a, 0xCD9E8D57 * c
        keys = seed + step * 0x9E3779B9, step * 0xBB67AE85
        a, b, c, d = (second >> 32 ^ b ^ keys[0]) & low, second & low, (first >> 32 ^ d ^ keys[1]) & low, first & low
    return torch.stack([a, b, c, d], 1).flatten()[:count]


class Network:
    """The network and the training of examples/fit_image, with autograd and the fused Adam."""

    def __init__(self, picture: Path, width: int, seed: int) -> None:
        words = philox(seed, (HIDDEN_LAYERS + 1) * max(width, 4 * OCTAVES) ** 2 + STEPS * BATCH)
        samples = torch.from_numpy(np.array(Image.open(picture))).cuda()
        self.rows, self.columns, _ = samples.shape
        self.samples = samples.reshape(-1, 3)
        inputs = torch.arange(4 * OCTAVES, device="cuda")
        self.is_along_x = inputs % 4 < 2
        self.frequencies = math.pi * 2.0 ** (inputs // 4)
        self.phases = math.pi / 2 * (inputs % 2)
        self.masters: list[torch.Tensor] = []
        for into, out in itertools.pairwise([len(inputs), *[width] * HIDDEN_LAYERS, 3]):
            uniform = (words[: out * into] >> 8).reshape(into, out).T.contiguous() / 2**24
            words = words[4 * math.ceil(out * into / 4) :]
            matrix = (2 * uniform - 1) / math.sqrt(into)
            self.masters += [matrix.requires_grad_(), torch.zeros(out, device="cuda", requires_grad=True)]
        self.batches = words[: STEPS * BATCH].reshape(STEPS, BATCH) % len(self.samples)
        self.averages = [master.detach().clone() for master in self.masters]
        self.count = torch.zeros((), device="cuda")
        self.rate = torch.tensor(RATE, device="cuda")
        self.optimizer = torch.optim.Adam(
            self.masters, self.rate, (BETA1, BETA2), EPSILON * BATCH, fused=True, capturable=True
        )

    def loss(self, weights: list[torch.Tensor], pixels: torch.Tensor) -> torch.Tensor:
        x = (pixels % self.columns + 0.5) / self.columns
        y = (pixels // self.columns + 0.5) / self.rows
        along = torch.where(self.is_along_x, x[:, None], y[:, None])
        values = torch.sin(self.frequencies * along + self.phases).half()
        for i in range(0, len(weights), 2):
            values = linear(relu(values) if i > 0 else values, weights[i].half(), weights[i + 1].half())
        return (values.float() - self.samples[pixels] / 255).square().mean()

    def scaled_batch_loss(self) -> torch.Tensor:
        """Adam is the same for scaled gradients, given an epsilon that is scaled too."""
        return BATCH * self.loss(self.masters, self.batches[self.count.long()[None] % STEPS][0])

    @torch.no_grad()
    def follow_step(self) -> None:
        self.count += 1
        self.rate.copy_(RATE * WHOLE_DECAY ** ((self.count + 1) / STEPS))
        share = (1 - AVERAGE_DECAY) / (1 - AVERAGE_DECAY**self.count)
        torch._foreach_add_(self.averages, torch._foreach_mul(torch._foreach_sub(self.masters, self.averages), share))

    def stepper(self, prepare: Callable[[Callable[[], torch.Tensor]], Callable[[], torch.Tensor]]) -> Call:
        loss, follow = prepare(self.scaled_batch_loss), prepare(self.follow_step)

        def step() -> None:
            self.optimizer.zero_grad()
            loss().backward()
            self.optimizer.step()
            follow()

        return step

    @torch.no_grad()
    def share_of_variance(self) -> float:
        loss = self.loss(self.averages, torch.arange(len(self.samples), device="cuda"))
        return float(loss / (self.samples / 255).var(0, correction=0).mean())


WARM_UP_STEPS = 3


def replayed(step: Call) -> Call:
    """The whole step as one CUDA graph. It takes WARM_UP_STEPS first."""
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda.synchronize()
        for _ in range(WARM_UP_STEPS):
            step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return lambda: graph.replay()


def fit(build: Path, folder: Path, *options: object) -> tuple[float, float]:
    """Kiln's final loss, and the median microseconds of its steps."""
    files = "--out", folder / "out.png", "--original", folder / "picture.png"
    text = output_of(build / "examples/fit_image", "--backend", "cuda", *files, *options)
    return float(text.split()[-1]), statistics.median(map(float, re.findall(r"([\d.]+) us a step", text)))


def compare_losses(build: Path, folder: Path) -> None:
    for width, seed in itertools.product(WIDTHS, SEEDS):
        kiln = fit(build, folder, "--width", width, "--seed", seed)[0]
        network = Network(folder / "picture.png", width, seed)
        step = replayed(network.stepper(lambda function: function))
        for _ in range(STEPS - WARM_UP_STEPS):
            step()
        report(f"loss at width {width}, seed {seed}", kiln, network.share_of_variance(), "of variance")


def compare_steps(build: Path, folder: Path) -> None:
    uncaptured = fit(build, folder, "--no-capture")[1]
    eager = 1e6 * seconds_of(Network(folder / "picture.png", 64, 1).stepper(lambda function: function))
    network = Network(folder / "picture.png", 64, 1)
    compiled = 1e6 * seconds_of(replayed(network.stepper(torch.compile)))
    captured = fit(build, folder, "--steps", 5000)[1]
    report("step, against eager", uncaptured, eager, "us")
    report("captured step, against eager", captured, eager, "us")
    report("captured step, against compiled", captured, compiled, "us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with kiln_bench and fit_image")
    parser.add_argument("--only", choices=("products", "losses", "steps"))
    options = parser.parse_args()
    print(f"# {torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    with tempfile.TemporaryDirectory() as folder:
        if options.only in (None, "products"):
            compare_products(options.build)
        if options.only in (None, "losses"):
            compare_losses(options.build, Path(folder))
        if options.only in (None, "steps"):
            compare_steps(options.build, Path(folder))


if __name__ == "__main__":
    main()
