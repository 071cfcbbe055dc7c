"""gwob serve"""

import argparse
import importlib.util
import ipaddress
from typing import Any

from gwob_jax.cli.shared import TEXT_MODES, Commands, add_command, add_encoding, env_for
from gwob_jax.envs import FORMS
from gwob_jax.errors import InputError, needs_extra


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "serve", _serve, "serve text sessions of the shop and of sites over HTTP")
    parser.add_argument("--catalog", metavar="FILE", help="the shop's; 'worded' is Shop-v1's (default: Shop-v0's)")
    parser.add_argument("--split", choices=("train", "test", "all"), default="all", help="of the shop's goals")
    parser.add_argument("--designs", metavar="FILE", default="level2", help="the sites (default: level2)")
    add_encoding(parser)
    parser.add_argument("--mode", choices=TEXT_MODES, default="text_rich")
    parser.add_argument("--reward", choices=("webshop", "verifier"), default="verifier", help="in the shop")
    parser.add_argument("--step-limit", type=int, default=50, metavar="N", help="replies in an episode (default: 50)")
    parser.add_argument("--host", default="127.0.0.1", help="there is no password, so the default is loopback")
    parser.add_argument("--port", type=_port, default=8000, help="default: 8000")
    parser.add_argument("--max-sessions", type=int, default=4096, metavar="N", help="default: 4096")
    parser.add_argument("--idle-seconds", type=float, default=900, metavar="S", help="before a session expires")
    parser.set_defaults(env=None)


def _port(text: str) -> int:
    if not 0 <= int(text) < 2**16:
        raise argparse.ArgumentTypeError("must be from 0 to 65535")
    return int(text)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _serve(options: argparse.Namespace) -> None:
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn"))):
        raise InputError(needs_extra("the server", "serve"))
    import uvicorn

    from gwob_jax.compat.webshop.env import WebAgentTextEnv
    from gwob_jax.serve.app import make_app
    from gwob_jax.serve.sessions import Pool
    from gwob_jax.text.env import FormTextEnv

    envs: dict[str, Any] = {}
    pool = Pool(envs, options.max_sessions, options.idle_seconds)
    shared = {"encoding": options.encoding, "step_limit": options.step_limit}
    envs["shop"] = WebAgentTextEnv(options.mode, options.catalog, split=options.split, reward=options.reward, **shared)
    env_id = env_for(options.designs, options) or FORMS
    envs["sites"] = FormTextEnv(options.mode, env_id=env_id, designs=options.designs, **shared)
    envs["shop"].fork().step("search[anything]")  # so that the first request need not wait for the compiler
    hosts = [options.host, "localhost"] if _is_loopback(options.host) and ":" not in options.host else ["*"]
    uvicorn.run(make_app(pool, hosts), host=options.host, port=options.port, workers=1, access_log=False)
