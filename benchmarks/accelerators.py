"""What the real compilers make of our programs for an H100 and a TPU v5e. It needs neither, and runs nothing.

    pip install '.[compilers]'
    python benchmarks/accelerators.py steps
    python benchmarks/accelerators.py updates --devices 8

Its figures are projections. Each compile runs in a Linux namespace without a network, so that the TPU's library
cannot ask a cloud's metadata server. Give it an environment of its own, since JAX then finds both plugins.
"""

import argparse
import functools
import importlib.util
import logging
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

ENVS = {"h100": 65_536, "v5e": 16_384}
STEPS = ("Breakout-MinAtar", "Forms-v0", "Shop-v0", "Checkout-v0", "Sites-v0", "MiniWoB-v0", "Shop-v1", "Checkout-v1")
UPDATES = (*STEPS[1:], "Forms-v0:matching", "Forms-v0:recurrent", "Forms-v0:transformer", "Checkout-v0:transformer")
COLUMNS = "kernels", "scatters", "loops", "collectives", "memory, GB", "cycles an env", "compile, s"

# The published figures of the SXM card.
_H100 = {
    "core_count": 132,
    "fpus_per_core": 128,
    "clock_rate_ghz": 1.98,
    "device_memory_size": 80 * 10**9,
    "memory_bandwidth": 3350 * 10**9,
    "l2_cache_size": 50 * 2**20,
    "threads_per_warp": 32,
    "threads_per_core_limit": 2048,
    "threads_per_block_limit": 1024,
    "shared_memory_per_core": 228 * 1024,
    "shared_memory_per_block": 48 * 1024,
    "shared_memory_per_block_optin": 227 * 1024,
    **dict.fromkeys(("registers_per_core_limit", "registers_per_block_limit"), 2**16),
    **{f"block_dim_limit_{axis}": most for axis, most in zip("xyz", (2**31 - 1, 2**16 - 1, 2**16 - 1), strict=True)},
    **{f"thread_dim_limit_{axis}": most for axis, most in zip("xyz", (1024, 1024, 64), strict=True)},
    "cuda_compute_capability": "{ major: 9 }",
}


def _file_in(package: str, pattern: str) -> Path:
    folders = importlib.util.find_spec(package).submodule_search_locations
    return next(path for folder in folders for path in Path(folder).glob(pattern))


@functools.cache
def absent_devices(target: str, count: int) -> list[Any]:
    if target == "v5e":
        os.environ.update(TPU_SKIP_MDS_QUERY="1", TPU_WORKER_ID="0", TPU_WORKER_HOSTNAMES="localhost")
        os.environ["TPU_ACCELERATOR_TYPE"] = "v5litepod-8"
        from jax.experimental.topologies import get_topology_desc

        return get_topology_desc("v5e:2x4", "tpu").devices[:count]

    os.environ["XLA_FLAGS"] = f"--xla_gpu_cuda_data_dir={_file_in('nvidia', 'cu13')} --xla_gpu_autotune_level=0"
    from jax._src import xla_bridge  # JAX has no public way to describe a GPU that is not there
    from jaxlib import xla_client

    logging.getLogger(xla_bridge.__name__).disabled = True
    plugin = xla_client.load_pjrt_plugin_dynamically("cuda", str(_file_in("jax_plugins", "xla_cuda13/*plugin.so")))
    xla_client.initialize_pjrt_plugin("cuda")
    usual = xla_bridge.canonicalize_platform
    xla_bridge.canonicalize_platform = lambda name: {"gpu": "cuda"}.get(name) or usual(name)
    card = " ".join(f"{name}: {value}" for name, value in _H100.items())
    config = f'platform_name: "CUDA" dnn_version_info {{ major: 9 minor: 10 }} gpu_device_info {{ {card} }}'
    topology = xla_client.make_c_api_device_topology(plugin, "", target_config=config, topology=f"1x1x{count}")
    return topology._make_compile_only_devices()


def lowered_step(env_id: str, envs: int, devices: list[Any]) -> Any:
    import gymnax
    import jax
    from jax.sharding import Mesh, NamedSharding, PartitionSpec

    import gwob_jax

    env, params = (gymnax if "MinAtar" in env_id else gwob_jax).make(env_id)
    keys = jax.eval_shape(lambda: jax.random.split(jax.random.key(0), envs))
    batch = (
        keys,
        jax.eval_shape(jax.vmap(env.reset, (0, None)), keys, params)[1],
        jax.ShapeDtypeStruct((envs,), "int32"),
    )
    split, whole = (NamedSharding(Mesh(devices, "envs"), spec) for spec in (PartitionSpec("envs"), PartitionSpec()))
    step = jax.vmap(lambda *arguments: env.step(*arguments)[:5], (0, 0, 0, None))
    return jax.jit(step, in_shardings=(split, split, split, whole), out_shardings=split).lower(
        *batch, jax.eval_shape(lambda same: same, params)
    )


def lowered_update(case: str, envs: int, devices: list[Any]) -> Any:
    from gwob_jax.train.devices import ShardedPPO
    from gwob_jax.train.parts import Parts
    from gwob_jax.train.settings import make_settings

    env_id, _, network = case.partition(":")
    given = {"env": env_id, "num_envs": envs, "imitation": "none"} | ({"network": network} if network else {})
    settings = make_settings(given, accelerators=len(devices))
    return ShardedPPO(settings, Parts.of(settings), devices).lowered_update()


def report(what: str, target: str, case: str, count: int, hlo: Path | None) -> None:
    devices, envs = absent_devices(target, count), ENVS[target]
    lowered = (lowered_step if what == "steps" else lowered_update)(case, envs, devices)
    started = time.perf_counter()
    compiled = lowered.compile()
    seconds, text, used = time.perf_counter() - started, compiled.as_text(), compiled.memory_analysis()
    if hlo:
        hlo.mkdir(parents=True, exist_ok=True)
        (hlo / f"{what}-{target}-{case}.txt").write_text(text)
    # A fusion that another holds is no launch. One in a loop is counted once.
    outside = "".join(
        part for part in text.split("\n\n") if not re.match(r"\s*%?(?:fused|wrapped|region_.*reduce)", part)
    )
    cycles = sum(map(int, re.findall(r'"estimated_cycles":"(\d+)"', text))) * count / envs
    memory = (
        used.argument_size_in_bytes + used.output_size_in_bytes + used.temp_size_in_bytes - used.alias_size_in_bytes
    )
    cells = [len(re.findall(r" (?:fusion|custom-call)\(", outside)), text.count(" scatter("), text.count(" while(")]
    cells += [len(re.findall(r" (?:all-reduce|all-gather|all-to-all|collective-permute)(?:-start)?\(", text))]
    cells += [f"{memory / 1e9:.2f}", f"{cycles:.0f}" if cycles and what == "steps" else "", f"{seconds:.0f}"]
    print(f"| {case} | {target} | {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("steps", "updates"))
    parser.add_argument("cases", nargs="*", help="env ids; for updates also ID:NETWORK")
    parser.add_argument("--targets", nargs="+", choices=ENVS, default=list(ENVS))
    parser.add_argument("--devices", type=int, choices=(1, 8), default=1)
    parser.add_argument("--hlo", type=Path, metavar="DIR", help="keep the compiled programs' text")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        for case in options.cases or (STEPS if options.what == "steps" else UPDATES):
            report(options.what, options.targets[0], case, options.devices, options.hlo)
        return
    print(f"| | for | {' | '.join(COLUMNS)} |\n{'|---' * (2 + len(COLUMNS))}|", flush=True)
    for target in options.targets:
        command = ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv, "--inside", "--targets", target]
        subprocess.run(command, env=os.environ | {"JAX_PLATFORMS": "cpu"}, check=True)


if __name__ == "__main__":
    main()
