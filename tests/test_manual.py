import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

PAGE = Path(__file__).parent.parent / "docs" / "your-traffic.md"


def test_the_commands_of_the_page_on_ones_own_traffic(uci):
    if not shutil.which("curl"):
        pytest.skip("needs curl on PATH")
    uci[:2000][["text"]].to_csv("log.csv", index=False)
    uci[2000:2200].to_csv("sample.csv", index=False)
    with socket.create_server(("127.0.0.1", 0)) as free:
        page = PAGE.read_text("utf-8").replace("8000", str(free.getsockname()[1]))
    blocks = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(*commands):
        script = "".join(["trap 'kill $server 2>/dev/null || true' EXIT\n", *commands])
        environment = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
        return subprocess.check_output(["bash", "-ec", script], env=environment, text=True)

    assert run(*blocks[:2]).startswith("messages,senders,domains")
    labels = pd.read_csv("labels.csv")
    labels["label"] = labels["text"].map(dict(zip(uci["text"], uci["label"], strict=True)))
    labels.to_csv("labels.csv", index=False)
    printed = run(*blocks[2:])
    assert all(part in printed for part in ("your messages alone", "(used)", "spamglove_reloads"))
