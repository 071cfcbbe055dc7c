import io
import json
import re
import textwrap

import pytest
from helpers import FIXTURES, ROOT, python, site

from gwob_jax import load_designs
from gwob_jax.cli import main
from gwob_jax.train.folder import read_settings_file
from gwob_jax.train.settings import FIELDS, make_settings


@pytest.fixture
def gwob(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JAX_NUM_CPU_DEVICES", "1")  # other tests share this process

    def run(command, status=0):
        assert main(command.split()) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_check_prints_a_line_for_each_site(gwob):
    lines = gwob("designs check code").splitlines()
    assert len(lines) == 20
    assert lines[0] == "site 0 (login:1): 1 pages, 2 fields, 0 traps, 3 elements, shortest solution 3 steps; fits"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (
            "designs check bad.json",
            "bad.json: site 0: entry 0: unknown primitive 'cty'; did you mean 'city'?",
        ),
        ("designs check code --step-limit 4", "takes 5 steps"),
        ("designs check code --max-fields 2", "raise max_fields"),
        ("designs check missing.json", "missing.json: cannot be read"),
        ("train --designs bad.json", "unknown primitive"),
        ("train --num-envs 1000000000", "past the limit"),
        ("train --minibatches 5", "must divide"),
        ("train --config bad.json", "bad.json: unknown key 'action'"),
        ("eval .", "has no checkpoint"),
        ("catalog check bad.json", "has no title"),
        ("catalog generate --out bad.json", "already exists"),
        ("bench --envs 1000000000", "past the limit"),
    ],
)
def test_bad_input_exits_2_with_one_line(gwob, tmp_path, command, cause):
    (tmp_path / "bad.json").write_text(json.dumps(site("cty")))
    error = gwob(command, status=2)
    assert cause in error and error.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["bad.json"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        (
            "c.json",
            '{" Num-Envs": "64", "ENV": "shop-v0 ", "learning rate": "1e-3", "bfloat16": "yes"}'.encode("utf-16"),
        ),
        (
            "c.toml",
            b'\xef\xbb\xbfnum_envs = 64\r\nenv = "Shop-v0"\r\nlearning_rate = 0.001\r\nbfloat16 = true\r\n',
        ),
        ("c.yaml", b"num_envs: 64\nenv: Shop-v0\nlearning_rate: 1e-3\nbfloat16: true\n"),
    ],
    ids=["json", "toml", "yaml"],
)
def test_run_configurations(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    expected = make_settings({"num_envs": 64, "env": "Shop-v0", "learning_rate": 0.001, "bfloat16": True})
    assert make_settings(read_settings_file(tmp_path / name)) == expected


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c.yaml", "designs:\n" + textwrap.indent(ALIASES, "  "), "every alias written out"),
        ("c.yaml", "designs: " + "[" * 150 + "]" * 150, "nested deeper"),
        ("c.toml", "designs = " + "[" * 150 + "]" * 150, "nested deeper"),
        ("c.yaml", "seed: 2026-13-45", "month"),
        ("c.toml", "seed = " + "9" * 5000, "digits"),
    ],
    ids=["aliases", "deep yaml", "deep toml", "no such date", "long number"],
)
def test_a_bad_run_configuration_is_refused(gwob, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    assert re.search(f"{name}: .*{cause}", gwob(f"train --config {name}", status=2))


def test_eval_reports_each_site_beside_random_and_expert(gwob):
    command = f"eval {FIXTURES / 'checkout-format-1'} --env Forms-v0 --designs code --episodes 200"
    report = json.loads(gwob(f"{command} --json"))
    assert report["episodes"] == 200 and report["sites"]["login:1"]["episodes"] == 10
    assert report["random"]["success_rate"] < report["success_rate"] and report["expert"]["success_rate"] == 1
    assert f"{report['success_rate']:.1%}" in gwob(command).splitlines()[1]


def test_generate_export_show_and_schema(gwob, tmp_path):
    gwob("designs generate --count 5 --seed 1 --out mine")
    assert len(load_designs(tmp_path / "mine")) == 15
    assert "already exists" in gwob("designs generate --count 5 --out mine", status=2)
    gwob("catalog generate --products 12")
    assert "12 products, 8 goals" in gwob("catalog check catalog.json")
    gwob("designs export mine/checkout.json --catalog catalog.json --goal 1")
    assert '<div id="shop">' in (tmp_path / "site.html").read_text()
    gwob("designs show mine/hard.json")
    assert (tmp_path / "site.png").read_bytes().startswith(b"\x89PNG")
    assert gwob("designs schema") == (ROOT / "designs" / "schema.json").read_text()


def test_play(gwob, monkeypatch):
    replies = "oops\ntype[Username][username]\ntype[Password][password]\nclick[Place Order]\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(replies))
    printed = gwob("play --designs login:1")
    assert "expected search[keywords]" in printed and printed.endswith("Success. Return 1.35.\n")
    monkeypatch.setattr("sys.stdin", io.StringIO("search[mug]\n"))
    assert "Mug - Double Walled" in gwob("play --env Checkout-v0")
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    assert "Search] text box" in gwob("play --env Checkout-v1")


def test_demos(gwob, tmp_path):
    gwob("demos --episodes 5")
    records = [json.loads(line) for line in (tmp_path / "demos.jsonl").read_text().splitlines()]
    assert len(records) == 5 and all(record["success"] == (record["outcome"] == "success") for record in records)
    assert records[0]["messages"][-1]["content"].endswith("Action: click[Buy Now]")


@pytest.mark.slow
def test_bench(gwob, tmp_path):
    report = json.loads(gwob("bench --only forms --envs 8 --seconds 0 --out b --json"))
    forms, breakout = (report["best"][name] for name in ("Forms-v0", "Breakout-MinAtar"))
    assert forms["ratio_to_breakout"] == forms["steps_per_second"] / breakout["steps_per_second"]
    assert forms["slowest"] <= forms["steps_per_second"] <= forms["fastest"]
    assert (tmp_path / "b" / "throughput.png").exists()


def test_demos_keep_successes_and_vary_their_searches(gwob, tmp_path):
    def written(flags):
        gwob(f"demos --catalog worded --episodes 30 --force {flags}")
        return [json.loads(line) for line in (tmp_path / "demos.jsonl").read_text().splitlines()]

    every, kept, plain = written(""), written("--successes-only"), written("--plain")
    assert kept == [record for record in every if record["success"]] and 0 < len(kept) < 30
    assert sum(a["messages"][1] != b["messages"][1] for a, b in zip(every, plain, strict=True)) > 10


def test_plot_joins_the_seeds_of_a_run(gwob, tmp_path):
    for name, seed, weight in (("shaped", 0, 1), ("again", 1, 1), ("sparse", 0, 0)):
        (folder := tmp_path / name).mkdir()
        config = json.loads((FIXTURES / "checkout-format-1" / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | {"seed": seed, "shaping_weight": weight}))
        lines = [{"step": step, "seed": seed, "success_rate": step / 10} for step in range(1, 9)]
        (folder / "metrics.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    gwob("plot shaped again sparse --out curves.svg")
    assert re.findall(r"<!-- ((?:shaped|again|sparse).*?) -->", (tmp_path / "curves.svg").read_text()) == [
        "shaped, 2 seeds",
        "sparse",
    ]
    assert "is not a run's folder" in gwob("plot nowhere", status=2)
    assert "has no entropy" in gwob("plot sparse --metric entropy", status=2)


def test_the_help_of_train_has_every_setting(capsys):
    with pytest.raises(SystemExit):
        main(["train", "--help"])
    text = capsys.readouterr().out
    assert [name for name in FIELDS if f"--{name.replace('_', '-')}" not in text] == ["own"]
    assert text.index("--env ID") < text.index("PPO:") and " X " not in text


@pytest.mark.parametrize(("flags", "expected"), [([], "True True"), (["--no-cache"], "False False")])
def test_commands_keep_compiled_programs(tmp_path, flags, expected):
    program = f"""
import os
del os.environ["JAX_COMPILATION_CACHE_DIR"]
from gwob_jax.cli import main
main(["designs", "schema", *{flags}])
import jax
print(jax.config.jax_enable_compilation_cache, "gwob_jax" in (jax.config.jax_compilation_cache_dir or ""))"""
    assert python("-c", program, XDG_CACHE_HOME=str(tmp_path)).splitlines()[-1] == expected
