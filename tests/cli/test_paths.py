"""No command writes over what it reads, or leaves anything behind when it is stopped."""

import shlex
import signal
import subprocess
import sys

import pytest

from tests.harness import PATIENCE, RNNSERVE, copy_bundle, environment, run_cli, wait_until

TABLE = "商品,评论\n甲,很好\n"


@pytest.mark.parametrize(
    "command",
    [
        "report - --column 评论 --out r.csv < r.csv",
        "segment --column 评论 --out r.csv < r.csv",
        "segment r.csv --column 评论 --out soft.csv",
        "segment soft.csv --column 评论 --out hard.csv",
        "segment r.csv --column 评论 --dictionary w.csv --out w.csv",
        "report r.csv --column 评论 --out w.csv --dictionary ./w.csv",
        "sentiment r.csv --column 评论 --target 127.0.0.1:0 --token-file w.csv --out w.csv",
        "report r.csv --column 评论 --out soft.html",
        "report - --column 评论 --out soft.xlsx < r.csv",
        "segment r.csv >> r.csv",
        "segment w.csv r.csv >> hard.csv",
        "translate < r.csv >> r.csv",
        "segment r.csv --dictionary w.csv >> w.csv",
        "evaluate sentiment r.csv >> r.csv",
        "train sentiment r.csv --out .",
        "train sentiment r.csv --out mine --checkpoint .",
    ],
)
def test_an_output_that_is_an_input_is_refused(tmp_path, command):
    for name in "r.csv", "w.csv":
        (tmp_path / name).write_text(TABLE, "utf-8")
    for suffix in "csv", "html", "xlsx":
        (tmp_path / f"soft.{suffix}").symlink_to("r.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "r.csv")
    script = f"ulimit -f 100; {shlex.quote(str(RNNSERVE[0]))} {command}"
    result = run_cli(script, command=["sh", "-c"], cwd=tmp_path)
    assert result.returncode == 1
    assert "is the input" in result.stderr
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == [TABLE] * 6


def test_fine_tuning_does_not_replace_its_base(tmp_path):
    base = copy_bundle("sentiment", tmp_path / "mine")
    result = run_cli("train", "sentiment", __file__, "--from", base, "--out", base)
    assert f"--out {base} is the input" in result.stderr


def test_a_device_may_be_both_read_and_written():
    script = f"{shlex.quote(str(RNNSERVE[0]))} segment < /dev/null > /dev/null"
    assert run_cli(script, command=["sh", "-c"]).returncode == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_stopped_command_leaves_no_draft_and_no_copy_of_its_input(tmp_path, number):
    (out := tmp_path / "out.xlsx").write_text("old")
    # nohup may have had the signal ignored. A preexec_fn would fork this process's gRPC.
    heeding = f"import os, signal, sys; signal.signal({number:d}, signal.SIG_DFL); "
    launcher = sys.executable, "-c", heeding + "os.execvp(sys.argv[1], sys.argv[1:])"
    with subprocess.Popen(
        [*launcher, *RNNSERVE, "translate", "--column", "zh", "--out", out],
        stdin=subprocess.PIPE,
        env=environment(TMPDIR=str(tmp_path)),
    ) as process:
        process.stdin.write(("zh\n" + "我在法国长大。\n" * 2000).encode())
        process.stdin.close()
        wait_until(lambda: len(list(tmp_path.glob(".rnnserve-*/*"))) == 2)
        process.send_signal(number)
        assert process.wait(PATIENCE) != 0
    assert (list(tmp_path.glob(".rnnserve-*")), out.read_text()) == ([], "old")


@pytest.mark.parametrize("name", ["out.html", "out.xlsx"])
def test_a_stopped_report_leaves_no_draft(tmp_path, name):
    (source := tmp_path / "r.csv").write_text(TABLE + "甲,很好\n" * 500_000, "utf-8")
    (out := tmp_path / name).write_text("old")
    command = [*RNNSERVE, "report", source, "--column", "评论", "--out", out]
    with subprocess.Popen(command, env=environment(TMPDIR=str(tmp_path))) as process:
        wait_until(lambda: list(tmp_path.glob(".rnnserve-*")))
        process.terminate()
        assert process.wait(PATIENCE) != 0
    assert (set(tmp_path.iterdir()), out.read_text()) == ({source, out}, "old")
