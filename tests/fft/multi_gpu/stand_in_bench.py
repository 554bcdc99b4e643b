#!/usr/bin/python3 -IS
"""A stand-in for rocfft-bench and its MPI worker: it measures nothing. It prints real tokens and made-up times.

It builds its tokens by itself, so that tests can check ours against them.
  $CALLS    a file that gets a JSON line with the arguments of each call (of rank 0)
  $FAIL     calls whose token holds this text exit with 1
  $HANG     a folder: each rank ignores SIGTERM, leaves its process id there, and waits
  $PROFILE  the text of the profile log, written where rocFFT would write it
"""
import itertools, json, math, os, signal, sys, time

env, given, flag = os.environ, {}, None
for word in sys.argv[1:]:
    if word.startswith("-"):
        flag = word
        given.setdefault(flag, [])
    else:
        given[flag].append(word)
numbers = lambda flag, *default: [int(word) for word in given.get(flag, default)]
text = lambda *parts: "_".join(text(*part) if isinstance(part, list) else str(part) for part in parts)
dense = lambda shape: [math.prod(shape[axis + 1:]) for axis in range(len(shape))]
rank, ranks = int(env.get("OMPI_COMM_WORLD_RANK", 0)), int(env.get("OMPI_COMM_WORLD_SIZE", 1))
[gpus], [batch], [kind], length = numbers("--ngpus", 1), numbers("-b", 1), numbers("-t", 0), numbers("--length")

if rank == 0 and "CALLS" in env:
    with open(env["CALLS"], "a") as log:
        print(json.dumps({"ranks": ranks, "args": " ".join(sys.argv[1:])}), file=log)


def grid(flag, count):
    if flag in given:
        if len(given[flag]) != len(length) or math.prod(numbers(flag)) != count:
            sys.exit(f"{flag} does not fit")
        return numbers(flag)
    grids = [g for g in itertools.product(range(1, count + 1), repeat=len(length)) if math.prod(g) == count]
    return min(grids, key=lambda g: sum((length[i] // g[i]) * (length[i - 1] // g[i - 1]) for i in range(len(g))))


def field(end, shape, rank_flag, gpu_flag):
    bricks = [([0], [batch])]
    for n, across, within in zip(shape, grid(rank_flag, ranks), grid(gpu_flag, gpus)):
        edges = [n // (across * within) * i for i in range(across * within)] + [n]
        bricks = [(lower + [a], upper + [b]) for a, b in zip(edges, edges[1:]) for lower, upper in bricks]
    return [end + "field"] + [
        ["brick_lower", lower, "upper", upper, "stride", dense([b - a for a, b in zip(lower, upper)]),
         *(["rank", k // gpus] if k >= gpus else []), "dev", k % gpus] for k, (lower, upper) in enumerate(bricks)]


def make_token():
    half, inplace = length[-1] // 2 + 1, "-o" not in given
    types = [("CI", "CI"), ("CI", "CI"), ("R", "HI"), ("HI", "R")][kind]
    head = ["real" if kind > 1 else "complex", "inverse" if kind % 2 else "forward", "len", length,
            given["--precision"], "ip" if inplace else "op", "batch", batch]
    if ranks * gpus > 1:
        output = length[:-1] + [half] if kind == 2 else length
        return text(head, field("i", length, "--imgrid", "--ingrid"), field("o", output, "--omgrid", "--outgrid"))
    shapes = [length[:-1] + [half if t == "HI" else 2 * half if t == "R" and inplace else length[-1]] for t in types]
    strides = [[f"{end}stride", numbers(f"--{end}stride", *dense(s)), t] for end, s, t in zip("io", shapes, types)]
    dists = [[f"{end}dist", numbers(f"--{end}dist", math.prod(s))] for end, s in zip("io", shapes)]
    return text(head, strides, dists, "ioffset_0_0_ooffset_0_0")


if ("--ingrid" in given or "--outgrid" in given) and "--ngpus" not in given or batch < 1:
    sys.exit(107)
token = given["--token"][0] if "--token" in given else make_token()
if rank == 0:
    print("Token: " + token, flush=True)
if "HANG" in env:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    open(os.path.join(env["HANG"], str(os.getpid())), "w").close()
    time.sleep(600)
if env.get("FAIL", " ") in token:
    sys.exit(1)
if env.get("ROCFFT_LAYER") == "4" and "PROFILE" in env:
    with open(env["ROCFFT_LOG_PROFILE_PATH"], "w") as log:
        log.write(env["PROFILE"])
for library in range(len(given.get("--lib", [None])) if rank == 0 else 0):
    times = " ".join(f"{(library + 1) / (ranks * gpus) + trial / 1000:g}" for trial in range(numbers("-N")[0]))
    print(f"{'Max rank' if '--benchmark' in given else 'Execution gpu'} time: {times} ms")
