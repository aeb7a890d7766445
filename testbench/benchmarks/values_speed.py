"""Times a full ResNet-50 with values, beside ONNX Runtime on one thread.

Each side is a process of its own, timed by CPU time (user and system). Tessera's time is the whole
process. ONNX Runtime's is its load and one inference, without Python's start or its imports.
Exits with 1 if the outputs differ, or Tessera takes more than twice as long.
Needs torch, torchvision, onnx and onnxruntime.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from measure import Command, measure
from onnx import numpy_helper

TARGET_RATIO = 2.0
TOLERANCE = 1e-4

REFERENCE = """
import sys, time, numpy, onnxruntime
folder = sys.argv[1]
image = numpy.load(folder + "/inputs/image.npy")
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
start = time.process_time()
session = onnxruntime.InferenceSession(folder + "/model.onnx", options)
logits = session.run(None, {"image": image})[0]
print(time.process_time() - start)
numpy.save(folder + "/expected.npy", logits)
"""


def export(folder: Path) -> None:
    """Writes the network, with seeded random weights, and one input."""
    import torch
    import torchvision

    torch.manual_seed(0)
    image = torch.randn(1, 3, 224, 224)
    network = torchvision.models.resnet50().eval()
    (folder / "inputs").mkdir(parents=True, exist_ok=True)
    np.save(folder / "inputs/image.npy", image.numpy())
    torch.onnx.export(network, (image,), folder / "model.onnx", input_names=["image"], dynamo=False)


def reference_seconds(folder: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", REFERENCE, folder]))


def tessera_seconds(program: Path, folder: Path) -> float:
    values: Command = ["--values", "--inputs", folder / "inputs", "--outputs", folder / "outputs"]
    return measure([program, "run", folder / "model.onnx", *values]).seconds


def relative_error(folder: Path) -> float:
    expected = np.load(folder / "expected.npy")
    found = numpy_helper.to_array(onnx.load_tensor(folder / "outputs/output_0.pb"))
    return float(np.abs(found - expected).max() / np.abs(expected).max())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/tessera"))
    parser.add_argument("--folder", type=Path, help="where to keep the exported network")
    parser.add_argument("--rounds", type=int, default=5, help="the best of these is reported")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        if not (folder / "model.onnx").exists():
            export(folder)
        rounds = [
            (reference_seconds(folder), tessera_seconds(options.program.resolve(), folder))
            for _ in range(options.rounds)
        ]
        error = relative_error(folder)
    reference, ours = (min(side) for side in zip(*rounds, strict=True))
    print(f"ONNX Runtime, load and one inference  {reference:.3f} s")
    print(f"tessera run --values, whole process   {ours:.3f} s")
    print(f"ratio {ours / reference:.2f} (target {TARGET_RATIO}); relative error {error:.1e}")
    ratios = [own / other for other, own in rounds]
    print(f"round by round: first {ratios[0]:.2f}, median {statistics.median(ratios):.2f}")
    return 0 if ours <= TARGET_RATIO * reference and error <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
