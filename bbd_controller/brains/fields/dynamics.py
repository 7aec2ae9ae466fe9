"""The Euler step of any architecture: one kernel that follows a list of operations.

Shapes are data, so it is compiled once. An operation is a row of integers: its kind, two guards
that must be non-zero for it to run, and its arguments. All operands are indices into `memory`.
"""

import numpy as np

from bbd_controller.brains.fields.convolution import across_rows, along_line, along_rows
from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.lanes import Lanes, any_lane, fma, where
from bbd_controller.kernels.numerics import logistic, normal
from bbd_controller.kernels.vectors import LANES, broadcast, load, splat, store, total

CLEAR, ALONG_LINE, ALONG_ROWS, ACROSS_ROWS, COUPLE, RELAX = range(6)
OP_WIDTH = 17
ONE = 1  # `memory` begins with the lanes' numbers, so this index holds 1.
CONSTANTS = "pace", "rest", "beta", "own", "everywhere", "noise", "alive"
SILENT_BELOW = -16.0  # Of beta u. The output there, 1e-7, becomes 0, so that it can be skipped.


@equation
def output(u: Lanes, beta: Lanes) -> Lanes:
    steep = u * beta
    fires = steep > SILENT_BELOW
    return where(fires, logistic(steep), 0) if any_lane(fires) else splat(0)


@equation
def _relax(memory: np.ndarray, op: np.ndarray) -> None:
    """tau du = (-u + h + drive + own g + everywhere sum(g)) dt + q dW. A `pace` of 0 holds u."""
    u_at, rate_at, drive_at, sum_at, generator_at, constants, cells, stride, size = op[:9]
    pace, rest = broadcast(memory, constants), broadcast(memory, constants + 1)
    beta, own = broadcast(memory, constants + 2), broadcast(memory, constants + 3)
    rest = fma(broadcast(memory, constants + 4), broadcast(memory, sum_at), rest)
    noise, is_noisy = broadcast(memory, constants + 5), memory[constants + 5] > 0
    alive = broadcast(memory, constants + 6) * size  # Only lanes below this fire.
    generator, lanes, summed = load(memory, generator_at), load(memory, 0), splat(0)
    for row in range(0, cells, stride):
        cell = lanes
        for at in range(row, row + stride, LANES):
            u = load(memory, u_at + at)
            drive = fma(own, load(memory, rate_at + at), load(memory, drive_at + at) + rest)
            u = fma(pace, drive - u, u)
            if is_noisy:
                draw, generator = normal(generator)
                u = fma(noise, draw, u)
            rate = where(cell < alive, output(u, beta), 0)
            store(memory, u_at + at, u)
            store(memory, rate_at + at, rate)
            store(memory, drive_at + at, splat(0))
            summed, cell = summed + rate, cell + LANES
    store(memory, generator_at, generator)
    memory[sum_at] = total(summed)


@equation
def _couple(memory: np.ndarray, tables: np.ndarray, op: np.ndarray) -> None:
    """out += gain gate a b; or, to learn, out += gain gate (a - out) b. See loops.py."""
    a, b, out, gain, gate, learns, outer, inner, end, length, a_moves, b_moves, out_moves = op[:13]
    scale, lanes = broadcast(memory, gain) * broadcast(memory, gate), load(memory, 0)
    if memory[gate] == 0:
        return
    for major in range(outer, inner):
        b_at = b + tables[major, 1]
        if not b_moves and memory[b_at] == 0:
            continue
        for minor in range(inner, end):
            a_at = a + tables[major, 0] + tables[minor, 0]
            out_at = out + tables[major, 2] + tables[minor, 2]
            summed, left = splat(0), splat(length)
            for cell in range(0, length, LANES):
                x = load(memory, a_at + cell) if a_moves else broadcast(memory, a_at)
                y = load(memory, b_at + cell) if b_moves else broadcast(memory, b_at)
                if learns:
                    x -= load(memory, out_at + cell)
                term, left = where(lanes < left, x * y * scale, 0), left - LANES
                if out_moves:
                    store(memory, out_at + cell, load(memory, out_at + cell) + term)
                else:
                    summed += term
            if not out_moves:
                memory[out_at] += total(summed)


def run(memory: np.ndarray, program: np.ndarray, tables: np.ndarray, steps: int) -> None:
    for _ in range(steps):
        for index in range(len(program)):
            kind, op = program[index, 0], program[index, 3:]
            if memory[program[index, 1]] == 0 or memory[program[index, 2]] == 0:
                continue
            if kind == COUPLE:
                _couple(memory, tables, op)
            elif kind == RELAX:
                _relax(memory, op)
            elif kind == ALONG_LINE:
                along_line(memory, op)
            elif kind == ALONG_ROWS:
                along_rows(memory, op)
            elif kind == ACROSS_ROWS:
                across_rows(memory, op)
            else:
                for at in range(op[0], op[0] + op[1], LANES):
                    store(memory, at, splat(0))
