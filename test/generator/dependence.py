"""Loops that depend on their thread in a way that does not show in the loop itself."""

from collections.abc import Callable

from subject import THREAD, Shape, Subject, braced, size

HELPERS = """\
__device__ inline int ownNumber() { return threadIdx.x % 3; }
__device__ inline void setOwn(int &to) { to = threadIdx.x % 3; }
__device__ inline int advance(int *count) { return ++*count % 3; }
struct Holder {
  int value;
  __device__ int get() const { return value; }
  __device__ int operator()() { return ++value % 3; }
};
struct Cursor {
  int *at;
  mutable int uses;
  __device__ int next() const { return ++*at % 3; }
  __device__ int use() const { return ++uses % 3; }
};
"""

# What comes before the loop, and then an expression from 0 to 2 that differs between threads.
OWN_VALUES = {
    "remainder": ("int own = threadIdx.x % 3;", "own"),
    "bit": ("const int own = threadIdx.x & 1;", "own"),
    "quotient": ("int own = threadIdx.x / 8 % 3;", "own"),
    "by-warp": ("int own = threadIdx.x / 32 % 3;", "own"),
    "by-block": ("int own = blockIdx.x % 3;", "own"),
    "comparison": ("bool own = threadIdx.x > 4;", "own"),
    "branch": ("int own = 0;\nif (threadIdx.x > 4) own = 2;", "own"),
    "own-count": ("int own = 0;\nfor (int t = threadIdx.x; t < 5; t += 3) ++own;", "own"),
    "loaded": ("int own = table[threadIdx.x % 9] > 0;", "own"),
    "called": ("int own = ownNumber();", "own"),
    "set-by-call": ("int own = 0;\nsetOwn(own);", "own"),
    "set-by-pointer": ("int own = 0, *to = &own;\n*to = threadIdx.x % 3;", "own"),
    "set-by-lambda": ("int own = 0;\n[&] { own = threadIdx.x % 3; }();", "own"),
    "referred-to": ("int kept = 0;\nconst int &own = kept;\nkept = threadIdx.x % 3;", "own"),
    "member": ("Holder own = {0};\nown.value = threadIdx.x % 3;", "own.value"),
    "getter": ("const Holder own = {(int)threadIdx.x % 3};", "own.get()"),
    "captured": ("int kept = threadIdx.x % 3;\nauto own = [=] { return kept; };", "own()"),
    "local-array": ("int own[2] = {0, (int)threadIdx.x % 3};", "own[1]"),
    "own-pointer": ("const float *own = table + threadIdx.x % 9;", "(*own > 0)"),
    "shuffled-value": ("int own = __shfl_xor_sync(~0u, (int)threadIdx.x % 3, 1);", "own"),
    "changed-parameter": ("flag = threadIdx.x % 2;", "flag"),
}
# The same, for an expression that changes each time that it is evaluated.
STATES = {
    "mutable-lambda": ("int kept = 0;\nauto own = [=]() mutable { return ++kept % 3; };", "own()"),
    "capturing-lambda": ("int kept = 0;\nauto own = [&] { return ++kept % 3; };", "own()"),
    "functor": ("Holder own = {0};", "own()"),
    "pointer-member": ("int kept = 0;\nconst Cursor own = {&kept, 0};", "own.next()"),
    "mutable-member": ("const Cursor own = {nullptr, 0};", "own.use()"),
    "by-address": ("int own = 0;", "advance(&own)"),
    "through-pointer": ("int kept = 0, *const own = &kept;", "(++*own % 3)"),
    "through-reference": ("int kept = 0, &own = kept;", "(++own % 3)"),
    "in-array": ("int own[1] = {0};", "(++own[0] % 3)"),
    "in-member": ("Holder own = {0};", "(++own.value % 3)"),
}


def own_value(s: Subject) -> Shape:
    """The value goes into the work, or into one of the things that say which elements."""
    before, value = s.kind(OWN_VALUES)
    bound, work, entry = "n", s.work, ""
    place = s.kind({name: name for name in ("in-work", "in-bound", "in-offset", "in-pointer",
                                            "in-condition")})
    if place == "in-work":
        work = f"@c <- $a + {value};"
    elif place == "in-bound":
        bound = f"n - {value} * 24"
    elif place == "in-offset":
        work = f"@c <- (float)a[i + {value} * 4];"
    elif place == "in-pointer":
        before, work = f"{before}\nb += {value} * 4;", "@c <- $b;"
    else:
        entry = f"if ({value} == 1) return;\n"
    if s.chance(0.5):
        before, bound = f"{before}\nconst int most = {bound};", "most"
    head, grid = s.pick(
        (f"int i = {THREAD};\nif (i < {bound})", ""),
        (f"for (int i = {THREAD}; i < {bound}; i += gridDim.x * blockDim.x)", s.pick("", "2")),
        (f"for (int i = threadIdx.x; i < {bound}; i += blockDim.x)", "1"))
    return Shape(f"{before}\n{entry}{braced(head, s.element('i', work))}", [size()], items="n",
                 length="n + 8", grid=grid, is_element_wise=False)


def own_state(s: Subject) -> Shape:
    before, value = s.kind(STATES)
    loop = braced(f"for (int i = {THREAD}; i < n; i += gridDim.x * blockDim.x)",
                  s.element("i", f"@c <- $a + {value};"))
    return Shape(f"{before}\n{loop}", [size()], grid="2")


DEPENDENT: dict[Callable[[Subject], Shape], int] = {own_value: 4, own_state: 1}
