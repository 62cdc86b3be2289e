"""Print, as JSON, how many units cover the fixed costs."""

import json
import math
import sys
from fractions import Fraction

USAGE = "usage: break_even.py FIXED_COSTS PRICE UNIT_COST, as plain numbers such as 1200.50"


# Fractions, since in floats 0.3 - 0.1 falls short of 0.2, which would cost one more unit.
def break_even(fixed: Fraction, price: Fraction, cost: Fraction) -> dict[str, float]:
    units = math.ceil(fixed / (price - cost))
    return {"units": units, "revenue": float(units * price), "unit_margin": float(price - cost)}


def main(args: list[str]) -> None:
    try:
        fixed, price, cost = map(Fraction, args)
    except (ValueError, ZeroDivisionError):
        sys.exit(USAGE)
    if min(fixed, cost) < 0:
        sys.exit("costs cannot be negative")
    if price <= cost:
        sys.exit("the price is no higher than the unit cost, so no number of sales breaks even")
    print(json.dumps(break_even(fixed, price, cost)))


if __name__ == "__main__":
    main(sys.argv[1:])
