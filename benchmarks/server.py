"""A bounded load on a server that this starts on loopback."""

import json
import re
import shutil
import subprocess

from benchmarks.generate import messages
from benchmarks.harness import SPAMGLOVE, Inputs, Skipped, run, table

_SECONDS, _BATCH = 5, 2000
_SCRIPT = """
local requests, turn = {}, 0
function init(args)
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
"""


def server(inputs: Inputs) -> None:
    """Single requests against the empty /health route, and batches. wrk shares the cores."""
    if not shutil.which("wrk"):
        raise Skipped("needs the wrk command")
    texts = [text for _, text in messages(20 * _BATCH)]
    bodies = {
        "/classify": [{"text": text} for text in texts],
        "/classify/batch": [{"texts": texts[i : i + _BATCH]} for i in range(0, len(texts), _BATCH)],
    }
    script, payload = inputs.scratch / "post.lua", inputs.scratch / "bodies.jsonl"
    script.write_text(_SCRIPT, "utf-8")
    with subprocess.Popen(
        [*SPAMGLOVE, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(
                m[0]
                for line in process.stderr or ()
                if (m := re.search(r"http://127.0.0.1:\d+", line))
            )

            def load(path: str, connections: int) -> list[str]:
                command = [
                    "wrk",
                    "-t1",
                    f"-c{connections}",
                    f"-d{_SECONDS}s",
                    "--latency",
                    address + path,
                ]
                if path in bodies:
                    payload.write_text(
                        "".join(json.dumps(body) + "\n" for body in bodies[path]), "utf-8"
                    )
                    command += ["-s", str(script), "--", str(payload)]
                report = run(command).output
                rate = float(re.findall(r"Requests/sec:\s*(\S+)", report)[0]) * (
                    _BATCH if "batch" in path else 1
                )
                errors = re.findall(r"(?:Non-2xx|Socket errors).*", report) or ["none"]
                return [
                    f"`{path}`",
                    str(connections),
                    f"{rate:,.0f}",
                    re.findall(r"99%\s+(\S+)", report)[0],
                    *errors,
                ]

            plan = [
                ("/health", 32),
                ("/classify", 32),
                ("/health", 1),
                ("/classify", 1),
                ("/classify/batch", 4),
            ]
            table(
                ["Route", "Connections", "Messages a second", "99th percentile", "Errors"],
                (load(*step) for step in plan),
            )
        finally:
            process.terminate()
