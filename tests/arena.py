"""Runs the C arena's server and some clients as processes on loopback, and checks that they play together.

Each argument is a command: first the server's, and then one for each client.
"""

import contextlib
import queue
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
import unittest

SERVER, *CLIENTS = map(shlex.split, sys.argv[1:])
# A busy machine can start one client as another ends. Only then is the match played again, for longer.
MATCH_LENGTHS_S = (4, 12, 40)
LEAST_OVERLAP_S = 2
PATIENCE_S = 90


class Match:
    def __init__(self, seconds):
        self.lines = queue.Queue()
        with contextlib.ExitStack() as self.processes:
            server = self.start(SERVER, "--port=0", f"--seconds={seconds + 3 * PATIENCE_S}")
            threading.Thread(target=self.listen, args=(server,), daemon=True).start()
            port = re.fullmatch(r"listening on port (\d+)\n", self.lines.get(timeout=PATIENCE_S)[1])[1]
            clients = [self.start(command, "--port", port, "--seconds", str(seconds)) for command in CLIENTS]
            self.reports = [client.communicate(timeout=seconds + PATIENCE_S)[0] for client in clients]
            self.joins, self.leaves, self.scores, self.complaints = [], [], {}, []
            while len(self.leaves) < sum(client.returncode == 0 for client in clients):
                self.note(*self.lines.get(timeout=PATIENCE_S))
            server.send_signal(signal.SIGINT)
            self.statuses = [process.wait(PATIENCE_S) for process in (server, *clients)]

    def start(self, command, *flags):
        process = self.processes.enter_context(subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, text=True))
        self.processes.callback(process.kill)
        return process

    def listen(self, server):
        for line in server.stdout:
            self.lines.put((time.monotonic(), line))
        self.lines.put((time.monotonic(), ""))

    def note(self, at, line):
        if not line:
            raise AssertionError("the server ended early")
        if re.fullmatch(r"player \d+ joined\n", line):
            self.joins.append(at)
        elif left := re.fullmatch(r"player (\d+) left with a score of (\d+)\n", line):
            self.leaves.append(at)
            self.scores[int(left[1])] = int(left[2])
        else:
            self.complaints.append(line)

    def overlap_s(self):
        return min(self.leaves) - max(self.joins)


class Arena(unittest.TestCase):
    def test_every_client_joins_sees_the_others_and_scores(self):
        for seconds in MATCH_LENGTHS_S:
            match = Match(seconds)
            self.assertEqual(match.statuses, [0] * (1 + len(CLIENTS)), match.reports)
            self.assertEqual((len(match.joins), match.complaints), (len(CLIENTS), []))
            if match.overlap_s() >= LEAST_OVERLAP_S:
                break
        for command, report in zip(CLIENTS, match.reports, strict=True):
            with self.subTest(client=command[-1], report=report):
                figures = re.fullmatch(r"player (\d+) saw (\d+) players, and hit with (\d+) of (\d+) shots\n", report)
                player, seen, hits, shots = map(int, figures.groups())
                self.assertEqual(seen, len(CLIENTS))
                # The news of a last hit may still have been on its way.
                self.assertTrue(0 < hits <= match.scores[player] <= shots, match.scores)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
