# SPDX-License-Identifier: MIT
"""Builds records, sends them through JSON, then groups and sorts them."""
import collections
import json
import random
import sys

random.seed(1)
for day in range(3):
    orders = [
        {
            "id": number,
            "customer": f"customer-{random.randrange(3000)}",
            "lines": [(f"part-{line * number % 500}", line * 1.5)
                      for line in range(1 + number % 6)],
        }
        for number in range(int(sys.argv[1]))
    ]
    spent = collections.defaultdict(list)
    for order in json.loads(json.dumps(orders)):
        spent[order["customer"].upper()] += [cost for _, cost in order["lines"]]
    print(day, sorted((sum(costs), name) for name, costs in spent.items())[-3:])
