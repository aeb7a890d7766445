"""Input that cannot be run is refused quickly, in little memory, and with its cause."""

import resource

import pytest
from conftest import DIRECT, Program, one_load

MOST_BYTES = 2 * 10**9
MOST_CPU_SECONDS = 5
HUGE = 2**62

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
)
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: *a{n}, k{n}: *a{n}}}\n" for n in range(60)
)
TASK_CYCLE = """\
nodes:
- {id: x, kind: tensor, config: {addr: 0, dtype: fp32, shape: [4]}}
- {id: y, kind: tensor, config: {addr: 64, dtype: fp32, shape: [4]}}
- {id: a, kind: compute, op: relu, pe: pe_0_0, input_views: [null], output_views: [null]}
- {id: b, kind: compute, op: relu, pe: pe_0_0, input_views: [null], output_views: [null]}
edges:
- {from: x, to: a, kind: data}
- {from: a, to: y, kind: data}
- {from: y, to: b, kind: data}
- {from: b, to: x, kind: data}
"""
OP_CYCLE = """\
ops: [{kind: relu, inputs: [b], outputs: [a]}, {kind: relu, inputs: [a], outputs: [b]}]
"""
CACHE_LOOP = DIRECT.replace(
    "connections: [",
    "caches: [{name: a}, {name: b}]\n"
    "connections: [{connect: [cache.a.mem, cache.b.dev]}, {connect: [cache.b.mem, cache.a.dev]}, ",
)
OVERLAP = DIRECT.replace(
    "memories: [", "memories: [{name: rom, base_address: 1MiB, capacity_bytes: 1}, "
)


def one_op(shape: list[int], kind: str = "relu", inputs: str = "x") -> str:
    op = f"{{kind: {kind}, inputs: [{inputs}], outputs: [y]}}"
    return f"inputs: {{x: {{shape: {shape}}}}}\nops: [{op}]"


def in_blocks(shape: list[int], block: list[int]) -> str:
    return one_load(1, "pe_0_0").replace("shape: [1]", f"shape: {shape}, block: {block}")


def capped_refusal(tessera: Program, *words: str, most_bytes: int = MOST_BYTES) -> str:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))

    return tessera.refusal(*words, prepare=cap)


WORKLOADS = {
    "task cycle": (TASK_CYCLE, "cycle"),
    "op cycle": (OP_CYCLE, "'b'"),
    "overflowing shape": (one_op([HUGE, HUGE]), "elements"),
    "overflowing tensor": (one_load(2**63 - 1, "pe_0_0"), "'shape' must hold"),
    "overflowing count": (one_op([2**24, 2**24], "gemm", "x, x"), "operations"),
    "negative extent": (one_op([4, -4]), "-4"),
    "million by million tensor": (one_op([10**6, 10**6]), "bytes"),
    "unmapped address": (one_load(64, "pe_0_0", address=2**50), "0x4000000000000"),
    "wrapping address": (one_load(64, "pe_0_0", address=2**64 - 8), "address"),
    "empty block": (in_blocks([0, 4], [1, 0]), "cannot cover"),
    "overflowing blocks": (in_blocks([2**24, 2], [1, 2**47]), "in whole blocks"),
    "endless vertex": (one_op([4], "relu, cycles: 1e19"), "'cycles' must be at most"),
    "endless traffic": ("traffic: {messages: 1e12}", "messages"),
    "zero load": ("traffic: {load: 0}", "load"),
    "endless model": (
        '{"model_type": "gpt2", "vocab_size": 8, "n_embd": 8, "n_head": 1, "n_layer": 1000000}',
        "at most 4096 layers",
    ),
}


@pytest.mark.parametrize(("text", "cause"), WORKLOADS.values(), ids=WORKLOADS)
def test_workloads(tessera: Program, text: str, cause: str) -> None:
    message = capped_refusal(tessera, "run", tessera.write("w.yaml", text))
    assert "w.yaml" in message
    assert cause in message


PLATFORMS = {
    "cache loop": (CACHE_LOOP, "loop"),
    "overlapping memories": (OVERLAP, "'rom' and 'ram' overlap, from 0x100000 to 0x100000"),
    "wrapping memory": (DIRECT.replace("base_address: 0", f"base_address: {HUGE}"), "last address"),
}


@pytest.mark.parametrize(("text", "cause"), PLATFORMS.values(), ids=PLATFORMS)
def test_platforms(tessera: Program, text: str, cause: str) -> None:
    message = capped_refusal(tessera, "platform", "--platform", tessera.write("p.yaml", text))
    assert "p.yaml:" in message
    assert cause in message


@pytest.mark.parametrize("value", ["0", "-1", ".nan", ".inf"])
@pytest.mark.parametrize(
    "key",
    [
        "clock_mhz",
        "tile_array.pe.adds_per_tick",
        "tile_array.pe.sram_bytes_per_tick",
        "tile_array.pe.matrix.rows",
        "tile_array.fabric.port_bits_per_tick",
        "tile_array.memory.bw_bytes_per_cycle",
        "tile_array.memory.efficiency",
        "host.bus_bytes_per_tick",
    ],
)
def test_rates(tessera: Program, key: str, value: str) -> None:
    message = capped_refusal(tessera, "platform", "--set", f"{key}={value}")
    assert f"'{key.split('.')[-1]}' must be" in message


@pytest.mark.parametrize(
    ("side", "cause"), [(10**6, "at most 4096"), (4096, "16384")], ids=["sides", "tiles"]
)
def test_huge_arrays(tessera: Program, side: int, cause: str) -> None:
    sides = [f"--set=tile_array.{key}={side}" for key in ("rows", "columns")]
    assert cause in capped_refusal(tessera, "run", "gpt2", *sides)


DOCUMENTS = {
    "alias bomb": (ALIAS_BOMB, "aliases expand"),
    "merge bomb": (MERGE_BOMB, "aliases expand"),
    "deep JSON": ('{"a":' * 10**6, "64 deep"),
    "deep flow": ("a: " + "[" * 10**6, "64 deep"),
    "deep block": ("- " * 10**6, "64 deep"),
    "duplicate key": ("a: 1\na: 2", "f.yaml:2:1: duplicate key 'a'"),
    "tab": ("a:\n\tb: 1", "f.yaml:2:1: this line is indented with a tab"),
    "LFS pointer": ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
}
READERS = ["run f.yaml", "platform -p f.yaml", "sweep f.yaml -o out", "diff f.yaml f.yaml"]


@pytest.mark.parametrize("command", READERS)
@pytest.mark.parametrize(("text", "cause"), DOCUMENTS.values(), ids=DOCUMENTS)
def test_documents(tessera: Program, command: str, text: str, cause: str) -> None:
    tessera.write("f.yaml", text)
    assert cause in capped_refusal(tessera, *command.split())


@pytest.mark.parametrize(("name", "cause"), [("f.yaml", "1 GiB"), ("f.onnx", "2 GiB")])
def test_files_too_large_to_hold(tessera: Program, name: str, cause: str) -> None:
    with (tessera.folder / name).open("wb") as hollow:
        hollow.truncate(3 * 2**30)
    assert cause in capped_refusal(tessera, "run", name)


def test_a_sweep_of_too_many_points(tessera: Program) -> None:
    plan = {"workloads": ["gpt2"], "axes": {f"key{n}": list(range(100)) for n in range(6)}}
    assert "sample" in capped_refusal(tessera, "sweep", tessera.write("s.json", plan), "-o", "out")


def test_a_random_graph_of_too_many_tasks(tessera: Program) -> None:
    assert "at most" in capped_refusal(tessera, "gen", "--ops", "1e12", "-o", "g.yaml")


def test_values_that_outgrow_the_host_during_the_run(tessera: Program) -> None:
    table = {
        "inputs": {"column": {"shape": [16384, 1]}, "row": {"shape": [1, 16384]}},
        "ops": [{"kind": "add", "inputs": ["column", "row"], "outputs": ["a_gibibyte"]}],
    }
    words = ["run", tessera.write("table.json", table), "--values"]
    assert "out of memory" in capped_refusal(tessera, *words, most_bytes=MOST_BYTES // 4)
