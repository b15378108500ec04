# SPDX-License-Identifier: MIT
"""Threads pass objects around while they start subprocesses and fork."""
import concurrent.futures
import hashlib
import os
import subprocess
import zlib


def work(number):
    rows = [f"{number}:{row};" * (row % 40) for row in range(3000)]
    # zlib allocates with the interpreter's lock released.
    text = zlib.decompress(zlib.compress("\n".join(rows).encode(), 1))
    done = subprocess.run(["tr", "0-9", "a-j"], input=text, check=True,
                          stdout=subprocess.PIPE)
    return done.stdout.split()


def digest_in_child(rows):
    child = os.fork()
    if not child:
        digest = hashlib.sha256(b"".join(sorted(rows))).hexdigest()
        rows.clear()
        os.write(1, f"{digest}\n".encode())
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0


with concurrent.futures.ThreadPoolExecutor(4) as pool:
    for result in pool.map(work, range(16)):
        digest_in_child(result)
