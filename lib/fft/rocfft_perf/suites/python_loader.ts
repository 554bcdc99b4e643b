/**
 * The program that runs a Python suite, and answers as the loader of TypeScript suites does. It offers the names that
 * suite files import from the original's `perflib` and `suites`, so that no rocFFT checkout is needed.
 */
export const PYTHON_LOADER: string = String.raw`
import copy, dataclasses, functools, inspect, itertools, json, operator, os, re, runpy, shutil, subprocess, sys
import traceback, types

with open(sys.argv[1], encoding="utf-8") as stream:
    request = json.load(stream)
PATH = request["path"]
KINDS = dict(direction=[-1, 1], inplace=[True, False], real=[True, False], precision=["single", "double"])
DEFAULTS = dict(istride=None, ostride=None, nbatch=1, mp_size=1, mp_exec="", ingrid=None, outgrid=None, ngpus=1,
                idist=0, odist=0, direction=-1, inplace=False, real=False, precision="single", tag=None,
                min_wgs=64, max_wgs=512, full_token=False)


def record(name, required, defaults, **methods):
    fresh = lambda value: dataclasses.field(default_factory=lambda: copy.copy(value))
    optional = [(key, object, fresh(value) if isinstance(value, (list, dict)) else value)
                for key, value in defaults.items()]
    return dataclasses.make_dataclass(name, required + optional, namespace=methods)


def output_of(*argv):
    return subprocess.run(argv, stdout=subprocess.PIPE, encoding="utf-8", errors="replace").stdout


def note_line(problem):
    frame = sys._getframe()
    while frame and frame.f_code.co_filename != PATH:
        frame = frame.f_back
    problem._line = frame and frame.f_lineno


Problem = record("Problem", ["length"], dict(DEFAULTS, meta={}), __post_init__=note_line)


def mktag(tag, dimension, precision, direction, inplace, real):
    way, kind = {-1: "forward", 1: "backward"}[direction], "real" if real else "complex"
    return f"{tag}_{dimension}D_{precision}_{way}_{kind}_{'in-place' if inplace else 'out-of-place'}"


def default_length_params(tag, lengths, nbatch, ngpus=1, mp_size=1, mp_exec="/usr/bin/mpirun",
                          precisions=KINDS["precision"], directions=KINDS["direction"], inplaces=KINDS["inplace"],
                          reals=KINDS["real"], min_wgs=64, max_wgs=512, ingrid=[1, 1, 1], outgrid=[1, 1, 1],
                          full_token=False, meta={}):
    shared = {key: value for key, value in locals().items() if key in DEFAULTS and key != "tag"}
    for width, way, inplace, real, size in itertools.product(precisions, directions, inplaces, reals, lengths):
        size = size if hasattr(size, "__len__") else (size,)
        yield Problem(size, precision=width, direction=way, inplace=inplace, real=real, meta=meta,
                      tag=mktag(tag, len(size), width, way, inplace, real), **shared)


def radix_problems(self):
    if self.radix < 2 or min(self.xmin, self.ymin, self.zmin) < 1:
        raise ValueError("the lengths never grow: the radix must be 2 or more, and each least length 1 or more")
    bounds = [(self.xmin, self.xmax), (self.ymin, self.ymax), (self.zmin, self.zmax)][:self.dimension]
    fits = lambda scale: all(low * scale <= high for low, high in bounds)
    scales = itertools.takewhile(fits, (self.radix ** power for power in itertools.count()))
    mixes = itertools.product(self.direction, self.precision, self.real, self.inplace, scales)
    for way, width, real, inplace, scale in mixes:
        yield Problem([low * scale for low, _ in bounds], nbatch=self.nbatch, direction=way, precision=width, real=real,
                      inplace=inplace, tag=mktag(f"radix{self.radix}", self.dimension, width, way, inplace, real))


def table_problems(self):
    for (size, nbatch), width, real, inplace in itertools.product(self.table, self.precision, self.real, self.inplace):
        yield Problem(size, nbatch=nbatch, precision=width, real=real, inplace=inplace)


def filtered_problems(self):
    for problem in self.generator.generate_problems():
        if len(problem.length) in self.dimension and all(getattr(problem, key) in getattr(self, key) for key in KINDS):
            yield problem


def built_in(name, skip=1):
    listing = output_of(*request["self"], "run", "-S", name, "--list", "--json").splitlines()
    if not listing:
        raise RuntimeError(f"rocfft_perf could not be started to list {name}")
    for _, of_tag in itertools.groupby(map(json.loads, listing), lambda fields: fields["tag"]):
        for fields in list(of_tag)[::skip]:
            yield Problem(tuple(fields.pop("length")), nbatch=fields.pop("batch"), **fields)


def load_suite(name, fname=None):
    if fname is None:
        return getattr(__import__("suites"), name)
    return runpy.run_path(fname if os.path.isfile(fname) else f"{fname}.py")[name]


def suite_problems(self):
    for path, _, name in (text.rpartition(":") for text in self.suite_names):
        yield from load_suite(name, path or None)()


@functools.lru_cache(maxsize=None)
def get_machine_specs(devicenum, type="default"):
    names = "hostname cpu sbios ram distro kernel rocmversion deviceinfo vbios vram perflevel sclk mclk".split()
    values = re.findall(r"^ +[^:]+: *(.*)", output_of(*request["self"], "specs", type), re.MULTILINE)
    ids = output_of("rocm-smi", "--showid") if shutil.which("rocm-smi") else ""
    gpuid = re.search(rf"^GPU\[{devicenum}\].*(?:GPU|Device) ID:\s*(\S+)", ids, re.MULTILINE)
    return types.SimpleNamespace(**dict(zip(names, values)), gpuid=gpuid[1] if gpuid else "no rocm-smi", bandwidth=None)


def join(separator, items):
    return separator.join(map(str, items))


def offer(name, **members):
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(members)
    return module


def generator(name, required, defaults, problems, **methods):
    return {name: record(name, required, defaults, generate_problems=problems, **methods)}


RANGES = dict(dimension=1, xmin=2, xmax=1024, ymin=2, ymax=1024, zmin=2, zmax=1024, radix=2, nbatch=1)
COMMON = dict(Problem=Problem, mktag=mktag, **generator("RadixProblemGenerator", [], {**KINDS, **RANGES}, radix_problems))
generators = offer(
    "perflib.generators", load_suite=load_suite, **COMMON,
    **generator("VerbatimGenerator", ["problems"], {}, lambda self: iter(self.problems)),
    **generator("SuiteProblemGenerator", ["suite_names"], {}, suite_problems),
    **generator("TableProblemGenerator", ["table"], dict(inplace=[False], real=[False], precision=["single"]),
                table_problems),
    **generator("FilteredProblemGenerator", [], dict(dimension=[1, 2, 3], **KINDS), filtered_problems,
                __call__=lambda self, source: setattr(self, "generator", source) or self))
utils = offer(
    "perflib.utils", join=join, flatten=lambda lists: [item for part in lists for item in part],
    product=lambda factors: functools.reduce(operator.mul, factors, 1),
    shape=lambda size, nbatch: [nbatch, *(size if hasattr(size, "__len__") else [size])],
    **{f"{letter}join": functools.partial(join, separator) for letter, separator in zip("snct", " \n,\t")})
offer("perflib", __path__=[], generators=generators, utils=utils, get_machine_specs=get_machine_specs,
      specs=offer("perflib.specs", get_machine_specs=get_machine_specs))

# A suites.py of the user's own, beside the file, comes before ours.
sys.path.insert(0, os.path.dirname(PATH))
if not os.path.isfile(os.path.join(sys.path[0], "suites.py")) or os.path.basename(PATH) == "suites.py":
    lengths = {key: [size[0] if len(size) == 1 else tuple(size) for size in sizes]
               for key, sizes in request["sizes"].items()}
    offer("suites", lengths=lengths, default_length_params=default_length_params, product=itertools.product, **COMMON,
          def_tuning_min_wgs=64, def_tuning_max_wgs=512, def_export_full_token=False, default_ngpus=1, def_mp_size=1,
          def_mp_exec="/usr/bin/mpirun", def_ingrid=[1, 1, 1], def_outgrid=[1, 1, 1],
          **{f"all_{key}s": values for key, values in KINDS.items()},
          **{name: functools.partial(built_in, name) for name in request["builtIn"]})

PASSED_ON = "length direction real inplace precision istride ostride idist odist tag".split()
LISTED_AS_GIVEN = "istride ostride mp_size mp_exec ingrid outgrid ngpus min_wgs max_wgs full_token".split()


def plain(value):
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    is_json = value is None or isinstance(value, (int, str)) or isinstance(value, float) and value.is_integer()
    return value if is_json else str(value)


def answer(problem):
    if not isinstance(problem, Problem):
        return dict(problem=repr(problem))
    meta = {str(key): str(value) for key, value in dict(problem.meta or {}).items()}
    fields = dict({key: plain(getattr(problem, key)) for key in PASSED_ON}, batch=plain(problem.nbatch), meta=meta)
    texts = {key: repr(getattr(problem, key)) for key in LISTED_AS_GIVEN}
    style = dict(lengthAs={"tuple": "tuple", "ndarray": "array"}.get(type(problem.length).__name__, "list"),
                 fields={key: text for key, text in texts.items() if text != repr(DEFAULTS[key])})
    return dict(problem=fields, record=style, line=getattr(problem, "_line", None))


def answers():
    try:
        scope = vars(offer("user_suite", __file__=PATH))
        exec(compile(request["source"], PATH, "exec"), scope)
        if callable(scope.get(request["name"])):
            yield from map(answer, itertools.islice(scope[request["name"]](), request["most"]))
        else:
            is_own = lambda value: inspect.isfunction(value) and value.__globals__ is scope
            yield dict(names=[key for key, value in scope.items() if is_own(value)])
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == PATH]
        if isinstance(error, SyntaxError) and error.filename == PATH:
            lines.append(error.lineno)
        yield dict(error=f"{type(error).__name__}: {getattr(error, 'msg', error)}", line=lines[-1] if lines else None)


with open(request["output"], "w", encoding="utf-8") as stream:
    stream.writelines(json.dumps(item) + "\n" for item in answers())
    stream.write("end\n")
`;
