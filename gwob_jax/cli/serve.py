"""gwob serve"""

import argparse
import functools
import gc
import importlib.util
import ipaddress
from collections.abc import Callable
from typing import Any

from gwob_jax import limits
from gwob_jax.cli.shared import (
    TEXT_MODES,
    Commands,
    add_command,
    add_encoding,
    add_text_env_options,
    env_for,
    text_env_options,
)
from gwob_jax.envs import FORMS, SITES
from gwob_jax.errors import InputError, needs_extra


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "serve", _serve, "serve any env as text, in OpenEnv's protocol and over HTTP")
    add_text_env_options(parser, "that OpenEnv's clients play (default: the sites of --designs)")
    parser.add_argument("--catalog", metavar="FILE", help="the shop's; 'worded' is Shop-v1's (default: Shop-v0's)")
    parser.add_argument("--split", choices=("train", "test", "all", "unseen"), help="of the tasks or the shop's goals")
    parser.add_argument("--designs", metavar="FILE", help="those of --env, or else the sites (default: level2)")
    add_encoding(parser)
    parser.add_argument("--mode", choices=TEXT_MODES, default="text_rich")
    parser.add_argument("--reward", choices=("webshop", "verifier"), default="verifier", help="in the shop")
    parser.add_argument("--step-limit", type=int, metavar="N", help="replies in an episode (default: the env's, or 50)")
    parser.add_argument("--host", default="127.0.0.1", help="there is no password, so the default is loopback")
    parser.add_argument("--port", type=_port, default=8000, help="default: 8000")
    parser.add_argument("--max-sessions", type=int, default=4096, metavar="N", help="default: 4096")
    parser.add_argument("--idle-seconds", type=float, default=900, metavar="S", help="before a session expires")


def _port(text: str) -> int:
    if not 0 <= int(text) < 2**16:
        raise argparse.ArgumentTypeError("must be from 0 to 65535")
    return int(text)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _webshop_envs(options: argparse.Namespace, designs: str, sites_id: str) -> dict[str, Callable[[], Any]]:
    from gwob_jax.compat.webshop.env import WebAgentTextEnv
    from gwob_jax.compat.webshop.form_env import FormTextEnv

    shared = {"encoding": options.encoding, "step_limit": options.step_limit or 50}

    def shop() -> WebAgentTextEnv:
        env = WebAgentTextEnv(
            options.mode, options.catalog, split=options.split or "all", reward=options.reward, **shared
        )
        env.fork().step("search[anything]")  # so that the first step need not wait for the compiler
        return env

    return {"shop": shop, "sites": lambda: FormTextEnv(options.mode, env_id=sites_id, designs=designs, **shared)}


def _serve(options: argparse.Namespace) -> None:
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn", "websockets"))):
        raise InputError(needs_extra("the server", "serve"))
    import uvicorn

    from gwob_jax.serve.app import make_app
    from gwob_jax.serve.openenv import add_openenv
    from gwob_jax.serve.sessions import Pool
    from gwob_jax.text.sessions import Stage

    if options.env:
        designs, sites_id = "level2", SITES
        stage = functools.partial(Stage, options.env, **text_env_options(options))
    elif options.tasks or options.instances or options.parts or options.fields is not None:
        raise InputError("--tasks, --instances, --parts and --no-fields need --env")
    else:
        designs = options.designs or "level2"
        sites_id = env_for(designs, options) or FORMS
        stage = functools.partial(
            Stage, sites_id, designs=designs, encoding=options.encoding, step_limit=options.step_limit
        )
    pool = Pool(_webshop_envs(options, designs, sites_id), options.max_sessions, options.idle_seconds)
    hosts = [options.host, "localhost"] if _is_loopback(options.host) and ":" not in options.host else ["*"]
    app = make_app(pool, hosts)
    batcher = add_openenv(app, stage, pool, hosts)
    for make in [batcher] if options.env else pool.envs.values():  # what the flags ask for fails now, if it must
        make()
    gc.freeze()  # the bank's objects stay, and collecting would go through them again and again
    sockets = {"ws_max_size": limits.REQUEST_BYTES, "ws_per_message_deflate": False}
    uvicorn.run(app, host=options.host, port=options.port, workers=1, access_log=False, **sockets)  # type: ignore[arg-type]
