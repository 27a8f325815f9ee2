"""Plays the ball game as three processes on a bad link. Both clients must end in the server's state."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

SECONDS, ROUND_TRIP_MS, LOSS_PERCENT = 20, 100, 10
# The velocity's tolerance and precision: a prediction that close is never corrected.
DRAWN_WITHIN = 0.023


def report(process):
    output, _ = process.communicate(timeout=SECONDS + 40)
    assert process.returncode == 0, f"{process.args} gave {process.returncode}"
    return {name: [float(value) for value in values] for name, *values in map(str.split, output.splitlines())}


def main(folder):
    with ExitStack() as stack:

        def start(program, *arguments):
            command = [folder / program, *map(str, arguments)]
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            return process

        server = start("ball_server", 0, SECONDS)
        _, port = server.stdout.readline().split()
        clients = [start("ball_client", port, ROUND_TRIP_MS, LOSS_PERCENT) for _ in range(2)]
        reports = [report(client) for client in clients]
        final = report(server)["final"]

    for client in reports:
        assert client["final"] == final, (client, final)
        assert all(abs(a - b) <= DRAWN_WITHIN for a, b in zip(client["drawn"], final, strict=True)), (client, final)
        assert client["round_trip_ms"][0] >= 0.95 * ROUND_TRIP_MS, client
        assert client["loss_percent"][0] >= LOSS_PERCENT / 3, client
        assert client["corrections"][0] > 20, client
    corrections = " and ".join(f"{client['corrections'][0]:.0f}" for client in reports)
    print(f"ball game: 1 passed, 0 failed (it ended {final[0]:.0f}:{final[1]:.0f}, after {corrections} corrections)")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
