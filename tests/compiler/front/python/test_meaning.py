"""A shader means what CPython makes of the same function."""

import textwrap

import numpy as np
import pytest

import gsnb
from tests.compiler.front.python.cells import emitted, points, run_cell
from tests.compiler.front.python.random_arrays import outcome
from tests.compiler.front.python.random_functions import BATCH, CALLS, disagreements

GIVEN = {
    "n": np.array([-7, -2, 0, 1, 3, 6]),
    "x": np.array([-2.5, 0.75, 1.5, 6.0, -0.25, 2.5]),
    "p": np.array([(1, 2, 3), (0.5, -1, 2), (0, 0, 1), (-3, 1, 0.25), (2, 2, -2), (1, 0, 0)], float),
}
SHARED = """
import collections, enum
TABLE = np.arange(40).reshape(10, 4) * 1.5
LONG = np.sin(np.arange(6000.0)).reshape(-1, 3)
WAVE = LONG[:50, 0]
TURN = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
SETTINGS = {"gain": 2.5, "mode": "wide"}
MASK = np.array([True, False, True, True, False])
EDGES = {0: [], 1: [(3, 0)], 2: [(0, 1), (2, 3)], 3: [(1, 2)]}
OUTLINES = {-2: TABLE[:5, :3], 0: TABLE[2:4, 1:], 3: LONG[:7]}
ROWS, PAIRS = [2, 0], [[0, 1], [2, 0], [1, 2]]
COUNTS, LINKS = collections.Counter([1, 1, 3]), collections.defaultdict(list, {1: [4, 5], 3: [6]})
RULE = "F[+F]F[-F[+F]]F"

class Shape(enum.IntEnum):
    DOT = 0
    BAR = 1
    BOX = 3

class Hit(NamedTuple):
    where: object
    depth: float = 1.0

    @property
    def doubled(self):
        return 2 * self.depth

@dataclass
class Body:
    place: object
    mass: float = 2.0

    def __post_init__(self):
        self.mass = self.mass + 1

    def push(self, by):
        self.place = self.place + by / self.mass

    @staticmethod
    def half(value):
        return value / 2

@dataclass(order=True)
class Span:
    low: float
    high: float = dataclasses.field(default=0, compare=False)

    def __bool__(self):
        return self.low < self.high

    def __add__(self, other):
        return Span(self.low + other.low, self.high)

    def __rmul__(self, factor):
        return Span(factor * self.low)

    def __neg__(self):
        return Span(-self.high, -self.low)

class Phase(NamedTuple):
    angle: float

    def __add__(self, other):
        return Phase(self.angle + other.angle)

    def __lt__(self, other):
        return self.angle % 1 < other[0] % 1

class Side(enum.IntFlag):
    LEFT = 1
    RIGHT = 2

def square(x, n, p):
    return np.array([p, p * x, (n, 1, 2)])

EARTH = Body(np.ones(3), 5.0)

def scaled(value, by=2, *more, shift=0):
    return value * by + shift + sum(more)

def twice(function, value):
    return function(function(value))

def adder(amount):
    return lambda value: value + amount
"""
EXPRESSIONS = """
n / 2; n // 2; n // -3; n % 3; n % -3; n % 4; x // 0.75; x % -2; divmod(n, 5); divmod(x, 2); 6.0 // (x * 0 + 3); n >> 40
n ** 3; x ** 2; x ** -2; 2 ** n; (-2) ** n; n ** abs(n); x ** n; abs(x) ** 0.5; abs(x) ** x; 0.0 ** abs(x); pow(x, 3)
round(x); round(x * 1.234, 1); round(n * 5, -1); int(x); math.floor(x); math.ceil(x); math.trunc(x); float(n); bool(n)
-2 < n <= 3 != x; n and x; n or x; not n; (n > 0) + (x > 0); -(n > 0); n in (1, 3); n not in range(4); x if n else -1
(n * 1664525 + 1013904223) % 2 ** 32 >> 16; (n * 0x9E3779B1 & 0xFFFFFFFF) % 1000; len(range(n, 10, 3)); n ^ 5 | 2
(1, 2.5, 3)[n % 3]; (4, 5, 6)[-1 - n % 3]; p[-1]; p[n % 3 - 3]; p[:2]; p[::-1]; ((1, 2) + (n,))[2]; ([x] * 3)[1:]
sum(k * k for k in range(n)); sum(p); sum([p, p], 1); min(p); max(n, x); max((n, 1), (0, x))[1]; math.prod(p)
[k * x for k in range(3)]; [a * b for a in (1, 2) for b in (n, x)]; [k + v for k, v in enumerate(reversed(p), 1)]
sorted(p); sorted(p, key=abs, reverse=True); min(p, key=abs); max(k % 3 for k in range(n + 8) if k != 2)
list(map(abs, p)); p.shape[0]; np.sign(p) * np.sqrt(abs(p))
any(k > 2 for k in p); all(p > 0); [b - a for a, b in itertools.pairwise(p)]; (n, x) < (1, 2); [1, n] == [1, 3]
math.sin(x) + math.atan2(x, n); math.hypot(x, n); math.log(abs(x), 3); math.log10(abs(x)); math.copysign(2, x); math.tau
math.dist(p, (0, 1, 0)); math.fmod(x, 2); math.isclose(x, 1.5); math.pow(n, 2); math.sqrt(n * n); math.isfinite(x)
np.sin(p); np.dot(p, p); np.cross(p, [0, 0, 1]); np.linalg.norm(p); np.linalg.norm(p, 1); np.array([x, n, 1]); p @ p
TURN @ p; p @ TURN; TURN.T @ p; np.array([p, 2 * p]) @ p; np.array([p, p * x]).mean(axis=0); np.array([p, p + 1])[1]
np.array([p, p * x])[:, 1]; np.array([p, -p]).sum(axis=1); np.linalg.inv(np.eye(3) * x) @ p; np.outer(p, p)[1, 2]
np.clip(p, 0, 1); np.where(p > 0, p, x); np.maximum(0, p); np.abs(p).max(); np.mean(p); np.round(p); np.floor(p); p // 2
p % 2; p ** 2; 2 ** p; p + (1, 2, 3); p.astype(int); np.append(p, 1); np.concatenate([p[:2], [x]]); np.argmax(p)
np.interp(x, (0, 1, 4), (5, 7, 1)); np.linspace(0, x, 3); np.zeros(3) + x; np.zeros_like(p)
np.mean([p, 3 * p], axis=0); np.linalg.det(np.array([p, (0, 1, 0), (x, 0, 1)])); np.cbrt(x); np.float32(n) / 2; p.dot(p)
TABLE[n]; TABLE[n, 2]; TABLE[-1][n % 4]; len(TABLE); LONG[n * 100]; LONG.shape[0]; sum(row[0] for row in TABLE)
scaled(x); scaled(p, shift=1); scaled(n, 3, 1, 2); scaled(*(x, 4)); twice(lambda v: v * x, 2); twice(adder(n), x)
Hit(p).doubled; Hit(p, depth=x)._replace(where=1)[1]; Body(p).mass; EARTH.place * EARTH.mass * x; Body.half(x)
np.roll(p, n); np.flip(p); np.sort(p); np.cumsum(p); np.diff(p); np.log1p(x * x / 99); np.expm1(p / 40); np.diag(p)[1]
p.reshape(3, 1)[1, 0]; (TABLE * x).reshape(-1, 2, 4)[n % 5, 1]; np.reshape([n, 2, 3, 4], (2, 2))[1] // 3
(TURN * x).reshape(9)[n]; np.arange(2 * n + 16).reshape(-1, 2)[-1]
(WAVE[:48] * x).reshape(4, 4, 3)[1].T @ np.append(p, 1); np.arange(6).reshape((2, 3)) @ p; TABLE.reshape(2, -1)[1, n]
np.einsum("i,i", p, p); np.einsum("ij,j->i", TURN, p); np.einsum("ii", TURN * x); np.einsum("ba", TURN * n)[0] // 2
np.einsum("i,j,ijk->k", p, p[:2], (WAVE[:30] * x).reshape(3, 2, 5))[n % 5]
np.einsum("ij, ik -> jk", TABLE * x, TABLE)[1]; np.inner(TURN * x, TURN)[0]; np.inner(p, TURN); np.inner(x, TURN)[0]
np.meshgrid(p, [n, 1])[0][1]; np.meshgrid(p, WAVE[:6])[1][n % 6]; np.meshgrid([n, 1], p, indexing="ij")[0][0] // 2
np.tile(x, 3); np.tile(p, 3)[n]; np.tile(p, (5, 1))[4]; np.repeat(p, 3)[n]; np.repeat([p, -p], 2, axis=0)[2]
np.ptp(p); np.ptp([p, -p], axis=0); np.average(p); np.average(p, weights=[1, 2, 4]); np.average([p, -p], 0, (3, x))
np.median(p); np.median(np.append(p, x)); np.median(np.sqrt(p)); np.polyval([1, 2, n], x); np.polyval(p, [x, 2])
np.linalg.matrix_power(TURN * x, 2)[0]; np.linalg.matrix_power(TURN * 1.5, n) @ p; np.linalg.matrix_power(TURN, 0)[1]
np.trace(TURN * x); (p[:, None] * p[None, :])[2]; np.linspace(0, x, 3) * 2; np.linspace(p, 2 * p, 9)[n]; p[:1] + p
np.sum(np.cos(WAVE * x / 999)); (WAVE + n)[n]; (-WAVE * x)[3:9:2]; abs(WAVE - x).min(); (WAVE * x > 3).sum()
(TABLE * x)[n, 1]; (TABLE * x).T[2][n]; (TABLE * x).mean(axis=0); (TABLE * x).sum(axis=1)[n]
(TABLE @ np.append(p, x))[n]; (WAVE * x).size; np.arange(10) * x @ TABLE
np.sum(np.linspace(0, x, n + 9) ** 2); sum(np.arange(0, 1, 1 / (n + 9))); len(np.arange(n)); np.sum(np.arange(2, n) / 2)
np.array([k * x for k in range(7)]) @ np.arange(7); np.where(WAVE > n, x, WAVE)[:4]; np.clip(WAVE * x, 0, 2).mean()
np.column_stack([WAVE * x, WAVE + n])[n]; np.stack([p, 2 * p], axis=1)[1]; (WAVE[:, None] * p + (1, 2, 3))[n]
np.linalg.norm(TABLE * x, axis=1)[n]; np.outer(WAVE[:6], p)[5]; (WAVE * x).astype(int)[7]; np.cumsum(WAVE[:20] * x)[n]
[a * b for a, b in itertools.product((n, x), repeat=2)]; [a - b for a, b in itertools.combinations(p, 2)]
np.vstack([TABLE[:5, :3] * x, p])[n % 6]; np.concatenate([WAVE, p])[n]; np.hstack([x, WAVE])[n]; np.vstack([p, p])[1]
dataclasses.replace(Body(p), mass=x).mass; SETTINGS["gain"] * x; x if SETTINGS["mode"] == "wide" else 0
math.atan2(n, n); np.arctan2(p, p[::-1]); math.atan2(x, 0); math.atan2(0, x); ~(p[0] > 0.5); ~(p > 0)[n % 3]
(p > 0) + (p > 1); (p > 0) * (p > 1) * 3; ((WAVE > x) + (WAVE < n)).sum(); (p * 99).astype(int).astype(np.uint8)
np.maximum(np.sqrt(p), 0); np.sqrt(p).min(); np.clip(np.sqrt(p), 0, 1); max(np.sqrt(x), 0); np.argmax(np.sqrt(p))
n * 2e7 % 7; n * 1e8 % -3; p * 4e7 % (n + 8); (p * 99).astype(int).astype(np.int8); np.nan_to_num(np.sqrt(p))
bool(Span(x, n)); (Span(x) + Span(n)).low; (n * Span(x)).low; (-Span(x, n)).low; (Phase(x) + Phase(n))[0]
Span(x, 1) == Span(1.5, 2); Span(x) != Span(6); Span(x) < Span(n); isinstance(Span(x), Span); isinstance([x], tuple)
(square(x, n, p) * square(n, x, p))[1]; (square(x, n, p) * p)[2]; (square(x, n, p) ** 2)[1]; (TURN * p)[0]
np.abs(square(x, n, p))[1]; np.argmax(square(x, n, p)); square(x, n, p).argmin(axis=0); (square(x, n, p) / 2 % 3)[1]
np.sort(square(x, n, p), axis=0)[1]; np.flip(square(x, n, p))[0]; np.diff(square(x, n, p))[1]; np.std(p); p.tolist()
np.roll(square(x, n, p), n, 1)[2]; square(x, n, p).cumsum(axis=0)[2]; (square(x, n, p) * 0.7).astype(int)[1]
np.linalg.norm(TABLE[:, :3] - 9 * p, axis=1).argmin(); np.linalg.norm(LONG - p / 3, axis=1).min(); (TABLE * x).argmax()
(p / np.linalg.norm(p, keepdims=True)); (TABLE * x / TABLE.sum(axis=1, keepdims=True))[n]; (TABLE * x).var(axis=0)
max((v for v in p if v < 0), default=99); [1, 3, n].index(n); (1, n, 3).count(3); np.full(3, x, dtype=int)
np.linalg.norm(p, -np.inf); np.linalg.norm(p, 0); x.is_integer(); SETTINGS.get("loss", x); np.sum(p * x, axis=-1)
np.sort(np.sqrt(p)); np.argsort([np.sqrt(x), 9, 0]); np.sign(np.sqrt(p))
np.interp(np.sqrt(p), (0, 2), (1, 5)); np.argsort(p + (0, 0.1, 0.2))[::-1]; (WAVE[:6] * x).argsort()[n % 6]
np.isclose(np.exp(p * 1e4), np.inf); math.isclose(x, math.inf); np.r_[p, 1]; np.r_[x, p[:2]]; np.c_[p, 2 * p][1]
(p > 0) @ (p > -1); np.diff(p > 0); np.dot(WAVE > x, WAVE > n); np.add(x > 0, n > 0); MASK[n % 5] * MASK[0] * 2
((square(x, n, p) > 0) + (square(n, x, p) > 1))[1]; (~(square(x, n, p) > 0)).sum(); int(p[0] > 0) + (p[1] > 0)
(x in p) + (float(p[0]) > 0) + any(p > 1); np.uint8(n % 5 * 60); np.diff(TABLE * x, axis=0)[n]; ~MASK[n % 5]
np.sinh(p * 1e-6) * 1e6; np.tanh(p * 1e-7) * 1e7; np.arcsinh(p * 1e-6) * 1e6; np.arctanh(p * 1e-6) * 1e6
np.sinh(p / 9); np.tanh(p / 9); np.tanh(p * 99); np.arcsinh(p / 9); np.arcsinh(p * 1e25); math.atanh(x / 7)
np.hypot(x * 1e30, p * 1e30) / 1e30; math.hypot(x * 1e-30, n * 1e-30) * 1e30; math.hypot(n * 99999, 3 * n)
WAVE[n : n + 3].sum(); len(WAVE[n + 44 : n + 47]); WAVE[:n].size; WAVE[n::-2].sum(); sum((1, 2, 3, 4, 5)[n:])
p[n:].sum()
TABLE[n % 9 : n % 9 + 2, n % 3 : n % 3 + 2][1, 0]; TABLE[n - 1 : n + 2, 1].sum(); p[: n % 3] @ p[: n % 3]
vec3(WAVE[n + 7 : n + 10]) + p; np.cross(p, WAVE[n + 8 : n + 11] * 2); scaled(*WAVE[n % 4 : n % 4 + 2])
{1: x, 3: 7, -7: 2}.get(n, 5); {Shape.DOT: 3, Shape.BOX: 4}.get(n) or 9; {(0, 1): p, (1, 1): -p}[n % 2, 1]; n in EDGES
sum(a * b for a, b in EDGES[n % 4]); len(EDGES.get(n, [])); OUTLINES.get(n, TABLE[:6, :3]).sum(axis=0)
Shape(n % 2); Shape.BOX.value * x; sum(n * kind for kind in Shape); len(RULE); sum(c in "+-" for c in RULE[2:]) * x
p[np.argsort(p)]; p[[2, 0]]; square(x, n, p)[:, [n % 3, 0]][1]; TABLE[[n, 1], 2]; WAVE[np.arange(7) * n].sum()
np.searchsorted(TABLE[:, 0], 6 * p); np.searchsorted([0, 1, 3], n, side="right"); {k: k * x for k in range(3)}[n % 3]
next((k for k in range(3) if p[k] > 1), -1); next(k * x for k in range(n + 9) if k > n); np.arccosh(abs(p) * 1e25 + 1)
np.maximum(p > 0, p > 1) + (p > 0); abs(p > 0) + (p > 1); np.arctan2(np.sqrt(x), 0); np.arccosh(1 + abs(x))
max({0: 7, 1: 2, 2: 3}, key=lambda k: k * x); min((d := {3: x, 5: 1.0}), key=d.get); min([], key=abs, default=n)
max(range(n), key=lambda k: k % 4, default=-1); min(p[: n % 3], key=abs, default=9); pow(TABLE[1], 2) * x
np.linalg.eigvalsh(square(x, n, p)); np.linalg.eigh(np.outer(p[:2], p[:2]) + n).eigenvalues
{1: 2}.get(n) == 2; 2 != {1: 2}.get(n); {1: 2}.get(n) in (2, 3); {1: 2}.get(n) == {3: 2}.get(n)
({1: 2}.get(n), 1) == (2, 1); {2: 7}.get({1: 2}.get(n), 5); {None: 4, 2: 7}[{1: 2}.get(n)]; Shape(1) is Shape.BAR
max((k for k in range(n)), default={0: 2}.get(n)) is None; COUNTS[n]; COUNTS[9]; sum(LINKS[n]); COUNTS.get(n, 8)
(TABLE * x)[ROWS][1]; TURN[PAIRS[n % 3]] @ p; TABLE[:, ROWS][n]; p[ROWS]; p[ROWS[::-1]]; p[ROWS + ROWS]
TABLE[n, (1, 3)]; {1: True}.get(n) is True; TURN[Hit(n % 3, 2)]; round(x, 1 if n > 0 else None)
np.log1p([x * x, 1]); np.sinh((x, 1)); np.interp([x, 1], [0, 2], [1, n]); np.arctanh([x / 9, 0])
isinstance(ROWS, list); (n, 1) == [n, 1]; ROWS != (2, 0); PAIRS[n % 3] == [0, 1]; np.arange(n).size
(~np.zeros_like(p > 0)).sum(); np.ones_like(p > 0) + (p > 0); np.ones_like(p) / 2; np.arange(0, x, 0.5).shape[0]
(n * 0x9E3779B1 & 0xFFFFFFFF) >> 32; (n * 0x9E3779B1 & 0xFFFFFFFF) >> n + 30; (1 << n + 32) & 0xFFFF; (n << 32) & 255
(n + 10**8 & 0xFFFFFFFF) == n * 0 + 10**8 + 1; (n & 0xFFFFFFFF) > n; n - 1 < (n & 0xFFFFFFFF); (1 << n + 7) // 3
min(n & 0xFFFFFFFF, -1); min(n, n + 3 & 0xFFFFFFFF); max(n + 3 & 0xFFFFFFFF, n); np.minimum(n & 0xFFFFFFFF, n - 1)
Phase(x) > Phase(1.6); Phase(x) < Phase(1.6); (x,) > Phase(1.6); int(~Side.LEFT); np.square(p > 0) + np.square(p > 1)
bool(k for k in ()); bool(zip([], [])); sum(k for k in ()); len(list(zip((), ())))
"""
BODIES = {
    "zero becomes a float": "total = 0\nfor k in range(3):\n    total += x\nreturn total",
    "zero becomes a vector": "total = 0\nfor k in range(n + 8):\n    total += p\nreturn total",
    "an int first, and a float later": "k = 3\nfor _ in range(k):\n    x += 1\nk = k / 2\nreturn k + x",
    "another type in a straight line": "v = 1\nv = p * v\nv = v[0], v[1]\nreturn v",
    "a counter outlives its loop": "for k in range(n + 8):\n    last = 2 * k\nreturn k, last",
    "assigned in both branches": "if n > 0:\n    v = 1\nelse:\n    v = x\nreturn v",
    "changing the counter changes no turn": "t = 0\nfor k in range(4):\n    k += n\n    t += k\nreturn t",
    "from the turn before": "t = 0\nfor k in range(4):\n    if k > 0:\n        t += old\n    old = k * x\nreturn t",
    "none until found": "b = None\nfor v in p:\n    if v > 0 and (b is None or v < b):\n        b = v\nreturn b or -1",
    "a swap in a loop": "a, b = 0, 1\nwhile b < n * n:\n    a, b = b, a + b\nreturn a, b",
    "else of a loop": "for v in p:\n    if v < 0:\n        break\nelse:\n    v = 9\nreturn v",
    "return from two loops": (
        "for a in range(9):\n    for b in range(a):\n        if a * b > n:\n            return a, b\nreturn 0, 0"
    ),
    "a power as a count": "t = 0\nfor k in range(2 ** (n + 7) // 64 + 1):\n    t += k\nreturn t",
    "two names for a list": "a = [1, 2]\nb = a\nif n > 0:\n    b[0] = x\nreturn a",
    "a list of lists": "g = [[0, 0], [0, 0]]\nfor row in g:\n    row[n % 2] += x\nreturn g[0] + g[1]",
    "a long list": "a = [0] * 40\nfor k in range(1, 40):\n    a[k] = a[k - 1] + x\nreturn a[n], a[-1], len(a)",
    "a method changes its object": "b = Body(p)\nfor k in range(n):\n    b.push(k * p)\nreturn b.place",
    "a list rebuilt and changed": "a = [1, 2]\nfor k in range(n):\n    a = [v * 2 for v in a]\n    a[0] += k\nreturn a",
    "components": "v = np.zeros(3)\nv[0] = x\nv[n % 3] += 1\nv[1:] *= p[:2]\nreturn v",
    "a copy": "v = p.copy()\nv[0] = 7\nreturn v + p",
    "entries of a matrix": "m = np.eye(3)\nm[0, 1] = x\nm[2] = p\nreturn m @ p",
    "nonlocal": "c = 0\ndef count(by):\n    nonlocal c\n    c += by\nfor k in range(n):\n    count(x)\nreturn c",
    "short circuit": "a = [0]\ndef f():\n    a[0] += 1\n    return True\nn > 0 and f()\nx > 0 or f()\nreturn a[0]",
    "a comprehension's own scope": "k = n\nv = [k for k in range(3)]\nreturn k + v[2]",
    "an array copies a list": "a = [x] * 6\nb = np.array(a) * n\na[0] = 9\nx = 0\nreturn b[0] + b[n % 6]",
    "each row is worked out once": "a = WAVE * x\nfor _ in [0] * 16:\n    a = a * 0.5 + a * 0.4\nreturn a[n]",
    "an array in a loop": "t = 0\nfor k in range(n):\n    a = WAVE * x\n    x += 1\n    t += a[k]\nreturn t",
    "an array of ints stays one": "v = np.zeros(3, dtype=int)\nv[0] = x\nv[1:] = p[:2]\nreturn v",
    "a matrix of ints stays one": "m = np.array([[1, 2], [n, 4]]) * 2\nm[0, 0] = x\nm[1] = x\nreturn m[0] + m[1]",
    "items assigned in a loop": "m = np.eye(3)\nfor k in range(n):\n    m[k % 3][0] += x\nreturn p @ m",
    "rows of ints": "m = np.array([[n, 1], [1, 2]])\nv, w = m[0].copy(), m @ (1, 2)\nv[0] = w[0] = x\nreturn v + w",
    "a matrix of ints takes floats": (
        "m, t = np.array([[1, 2], [n, 4]]), 0\nfor k in range(n):\n    t += m[0, 0]\n    m = m * x\nreturn t, m[1, 1]"
    ),
    "a constant matrix takes floats": "m, t = TURN, 0\nfor k in range(n):\n    t += m[0, 1]\n    m = m / 2\nreturn t",
    "a constant matrix again": "m = TURN\nfor k in range(n):\n    m = TURN.T if k % 2 else TURN\nreturn m @ p",
    "parts of a matrix": "m = np.eye(3)\nm[:, 0] += x\nm[1][2] = n\nm[1:, 1:] *= p[:2]\nm[:1] = p\nreturn p @ m",
    "any stops early": (
        "c = [0]\ndef f(v):\n    c[0] += 1\n    return v > 1\nany(f(v) for v in p)\n"
        "all(not f(k) for k in range(n))\nreturn c[0]"
    ),
    "an iterator read once": "pairs = zip(p, (1, 2, 3))\ng = (a * b * x for a, b in pairs)\nreturn sum(g)",
    "an index is worked out once": (
        "c = [0]\ndef f():\n    c[0] += 1\n    return 1\nm = np.eye(2)\nm[f()][0] = x\nreturn c[0]"
    ),
    "objects by a varying index": (
        "bs = [Body(p), Body(p, x)]\nfor b in bs:\n    b.mass += 1\nbs[n % 2].mass *= 2\nreturn bs[0].mass, b.mass"
    ),
    "a grid": "g = [[0] * 3 for _ in range(2)]\nfor k in range(n + 8):\n    g[k % 2][k % 3] += x\nreturn g[n % 2]",
    "arrays in a list": "vs = [np.zeros(3), np.ones(3)]\nfor k in range(n):\n    vs[k % 2] += p\nreturn vs[0] * vs[1]",
    "a dict": "d = {'a': 1, 'b': x}\nfor k in range(n):\n    d['a'] += k\nreturn sum(v for _, v in d.items())",
    "methods of a list": "a = [x, n, 1]\nb = a\na.sort()\na.reverse()\nreturn b",
    "an assertion": "assert n < 9, 'too many'\nreturn n",
    "the length of a total": "t = 0\nfor k in range(n):\n    t += p\nreturn np.linalg.norm(t / 2) + np.sum(t + p)",
    "a loop sees its vector change": "t = 0\nfor e in p:\n    t += e\n    p[2] = 0\nreturn t",
    "running totals": "v = p * x\nfor k, (a, b) in enumerate(zip(v, v[1:])):\n    v[k + 1] = a + b\nreturn v",
    "a slice of a list is a copy": "a = list(p)\nfor k, e in enumerate(a[:-1]):\n    a[k + 1] += e\nreturn a",
    "a loop keeps its vector": "t = 0\nfor e in p:\n    t += e\n    p = p * 2\n    p[2] = 0\nreturn t",
    "a list that doubles": "a = [x]\nfor _ in range(3):\n    a = [w for v in a for w in (v, v + n)]\nreturn a[n]",
    "a list that shrinks": (
        "t = 0\nfor k in range(n):\n    a = [*p, k]\n    while len(a) > 1:\n"
        "        a = [u + v * x for u, v in zip(a, a[1:])]\n    t += a[0]\nreturn t"
    ),
    "a counter that must be known": "return sum(math.comb(3, k) * x**k for k in range(4))",
    "a list that grows": (
        "a = b = []\nfor k in range(6):\n    a.append(k * x)\n    if k == 4:\n        break\n"
        "a += [n]\na.insert(1, a.pop(-2))\na.extend(p)\nreturn len(b), b[n], b[1]"
    ),
    "a list that grows in a branch": "if n > 0:\n    a = [1]\n    a.append(x)\nelse:\n    a = [n, 2]\nreturn a",
    "a turtle": (
        "stack, t = [], 0\nfor c in RULE:\n    if c == '[':\n        stack.append(x)\n    elif c == ']':\n"
        "        x = stack.pop()\n    else:\n        x += n if c in '+-' else 1\n        t += x\nreturn t"
    ),
    "a window is unpacked": "a, b = TABLE[n % 9 : n % 9 + 2]\nreturn b - a * x",
    "eigenvectors": (
        "m = square(x, n, p)\nm = (m + m.T) * 1e20\nw, v = np.linalg.eigh(m)\n"
        "return np.abs(v * w @ v.T - m).max() < 1e16, np.abs(v.T @ v - np.eye(3)).max() < 1e-5"
    ),
    "a default's parameter hides nothing": "def f(g=lambda x: 2 * x):\n    return g(n) + x\nreturn f()",
    "none equals no number": (
        "last, runs = None, 0\nfor k in range(n + 8):\n    runs += k // 2 != last\n    last = k // 2\nreturn runs"
    ),
    "an assertion that is never reached": "if n > 50:\n    assert False\nreturn n",
    "two objects": "a, b = [x], [x]\nc = a if n else [n]\nreturn a is b, c is b",
    "a negated matrix holds ints": "m = -np.array([[1, 2], [3, n]])\nm[0, 0] = x\nreturn m[0]",
    "a cross product of ints holds ints": "v = np.cross((1, 2, n), (3, 1, 2))\nv[0] = x\nreturn v",
    "a walrus": "return y if (y := x * 2) > 1 else -y",
}


def check(bodies):
    """Each is the body of a function of `n`, `x` and `p`. One shader has them all, since compiling is slow."""
    functions = [f"def f{at}(n, x, p):\n{textwrap.indent(body, '    ')}\n" for at, body in enumerate(bodies)]
    outputs = ", ".join(f"f{at}=f{at}(v.n, v.x, v.p)" for at in range(len(bodies)))
    shader = f'@gsnb.geometry_shader(input="points", output="points")\ndef shader(v):\n    emit(v.position, {outputs})'
    cell = run_cell("".join([SHARED, *functions, shader]))
    output = cell["shader"].run(points(**GIVEN))
    for at, body in enumerate(bodies):
        with np.errstate(all="ignore"):
            expected = [cell[f"f{at}"](n.item(), x.item(), p.copy()) for n, x, p in zip(*GIVEN.values(), strict=True)]
        found = emitted(output, f"f{at}")
        np.testing.assert_allclose(found, np.array(expected, float).reshape(found.shape), 1e-4, 1e-5, err_msg=body)


@pytest.mark.parametrize(
    "expression",
    [
        *(
            "p @ cube",
            "TURN @ cube",
            "cube @ cube[::-1]",
            "cube @ p",
            "np.dot(TURN, cube)",
            "np.dot(x, cube)",
            "cube.T",
        ),
        *("np.outer(cube[0], p)", "np.outer(x, p)", "np.vstack([x, n])", "np.column_stack([x, n])", "cube[..., 1]"),
        *("np.stack([cube[0], TURN], -1)", "np.stack([cube, -cube], 1)", "np.concatenate([cube, -cube], -1)"),
        *("np.hstack([cube[0], TURN[:, :1]])", "np.cross(cube, p)", "cube[0, ..., None]", "np.meshgrid(cube[0], p)[1]"),
    ],
)
def test_arrays_with_any_number_of_axes(expression):
    made = f"cube = (WAVE[:18] * x).reshape(2, 3, 3)\nmade = {expression}\n"
    check([f"{made}return made.ndim, len(made), made.size, np.ravel(made) @ np.cos(np.arange(made.size))"])


@pytest.mark.parametrize("line", EXPRESSIONS.strip().splitlines(), ids=lambda line: line[:24])
def test_expressions(line):
    check([f"return {expression}" for expression in line.split("; ")])


@pytest.mark.parametrize("name", BODIES)
def test_statements(name):
    check([BODIES[name]])


@pytest.mark.parametrize("first", range(0, 5 * BATCH, BATCH))
def test_random_functions_agree_with_cpython(first):
    faults, compared = disagreements(range(first, first + BATCH))
    assert not faults, faults[0]
    assert compared > BATCH * CALLS / 2


def test_random_changes_in_place_agree_with_cpython_or_are_refused():
    outcomes = [outcome(seed) for seed in range(60)]
    assert set(outcomes) == {"same", "refused"}, max(outcomes, key=len)
    assert outcomes.count("same") > 20


def test_an_array_parameter_can_be_sliced():
    slices = ["1:", ":-1", "::-1", "-2::-2", "9:", "-9:2", "k:", "k : k + 2", "4:k:-1", "1:, :2"]
    loops = "".join(f"    for q in path[{each}]:\n        emit((q[0], q[1], {at}))\n" for at, each in enumerate(slices))
    cell = run_cell(
        f"def walk(p, path, k=3):\n{loops}    for a, b in itertools.pairwise(path):\n        emit(b * a)\n"
        "    for a, b in zip(path[:-1], path[1:]):\n        emit(b + a)"
    )
    shader = gsnb.geometry_shader(input="points", output="points")(cell["walk"])
    for length, k in [(6, 3), (1, -1), (5, -9)]:
        path, expected = np.arange(3.0 * length).reshape(-1, 3), []
        cell["emit"] = expected.append
        cell["walk"](None, path, k)
        found = emitted(shader.run(points(), {"path": path, "k": k}), "gl_Position")[:, :3]
        np.testing.assert_array_equal(found, expected)


def test_a_position_can_be_moved_under_a_name_of_its_own():
    cell = run_cell("""
        @gsnb.geometry_shader(input="points", output="points")
        def shader(p):
            place, start = p.position, p.position.copy()
            a, b, c, d = vec3(place), place.xyz, 0 + place, place * 1
            a += 1; b += 1; c += 1; d += 1
            for _ in range(2):
                place += 0.5
                emit(place - start)
    """)
    assert emitted(cell["shader"].run(points()), "gl_Position")[:, 0].tolist() == [0.5, 1]


@pytest.mark.parametrize(
    ("color", "expected"),
    [
        ("f.t, 0, 0", "fade"),
        ("f.id % 10 == 7 and f.id == 123456787, 0, 0", "red"),
        ("123456788 != f.id > 123456786 and f.id not in (123456788, 0) and f.id - 123456780 == 7, 0, 0", "red"),
        ("f.id - f.small == 123455786, 0, 0", "red"),
        ("(0, 1, 0)[f.id % 10 - 6], 0, 0", "red"),
        ("f.small == 1001.0 and int(f.small) == 1001, 0, 0", "red"),
        ("(0, 1, 0)[f.small - 1000], random(f.id) * 0, 0", "red"),
    ],
)
def test_ints_are_blended_and_ids_stay_exact(color, expected):
    cell = run_cell(f"""
        @gsnb.geometry_shader(input="points")
        def square(p):
            for x, y in [(0, 0), (1, 0), (0, 1), (1, 1)]:
                w = 1 + 3.7 * y
                emit(vec4(2 * x - 1, 2 * y - 1, 0, 1) * w, t=x, id=p.id, small=p.index + 1001)

        @gsnb.fragment_shader
        def paint(f):
            return {color}
    """)
    program, data = gsnb.Program(cell["square"], fragment=cell["paint"]), points(id=[123456787])
    assert emitted(program.run(data), "id")[0] == 123456787
    reds = np.asarray(program.render(data, size=(64, 64)))[..., 0].astype(int)
    if expected == "red":
        assert reds.min() == 255
    else:
        assert (np.diff(reds) >= 0).all() and len(np.unique(reds[32])) > 50


def test_bools_and_unsigned_numbers_have_signed_arithmetic():
    cell = run_cell("""
        from gsnb.lang import hash

        @gsnb.geometry_shader(input="points", output="points")
        def shader(p):
            key = hash(p.index)
            emit((2 * p.f - 1, ~p.f, (p.c - 2) * p.n * 0.5), big=p.big, key=key, digit=(key % 10 - 5) * 0.5)
    """)
    data = points(f=[False, True], c=np.uint8([1, 200]), n=[-3, 1]).with_attributes(big=np.uint32([7, 2**32 - 1]))
    output = cell["shader"].run(data)
    assert emitted(output, "gl_Position")[:, :3].tolist() == [[-1, 1, 1.5], [1, 0, 99]]
    assert emitted(output, "big").tolist() == [7, 2**32 - 1]
    assert emitted(output, "digit").tolist() == [(key % 10 - 5) / 2 for key in emitted(output, "key").tolist()]
