// The programs that run users' suites. They are text, because a script run by URL or compiled has no files beside it.
// Each reads the request that its argument names, and writes one answer a line, then "end".

export const MODULE_LOADER: string = String.raw`
const { url, name, most, output } = JSON.parse(Deno.readTextFileSync(Deno.args[0]));
const lines = [];
const plain = (_key, value) => typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
const say = (answer) => lines.push(JSON.stringify(answer, plain));
const isList = (value) => typeof value === "object" && (value?.[Symbol.iterator] ?? value?.[Symbol.asyncIterator]);
try {
  const module = await import(url);
  const names = Object.keys(module).filter((key) => typeof module[key] === "function" || isList(module[key]));
  if (names.includes(name)) {
    const problems = typeof module[name] === "function" ? await module[name]() : module[name];
    if (!isList(problems)) throw new TypeError(name + " must give an array of problems, or yield them");
    for await (const problem of problems) if (say({ problem }) >= most) break;
  } else say({ names });
} catch (error) {
  const place = String(error?.stack).split(url + ":")[1];
  say({ error: String(error).split("\n")[0].replaceAll(url, "the file"), line: parseInt(place) || null });
}
Deno.writeTextFileSync(output, [...lines, "end"].join("\n"));
Deno.exit(0);
`;

/** Offers the names that suite files import from the original's `perflib` and `suites`, so that no checkout is needed. */
export const PYTHON_LOADER: string = String.raw`
import dataclasses, functools, inspect, itertools, json, operator, os, subprocess, sys, traceback, types

with open(sys.argv[1], encoding="utf-8") as stream:
    request = json.load(stream)
PATH = request["path"]
KINDS = dict(precisions=["single", "double"], directions=[-1, 1], inplaces=[True, False], reals=[True, False])
DEFAULTS = dict(istride=None, ostride=None, nbatch=1, mp_size=1, mp_exec="", ingrid=None, outgrid=None, ngpus=1, idist=0,
                odist=0, direction=-1, inplace=False, real=False, precision="single", tag=None, min_wgs=64, max_wgs=512,
                full_token=False)


def note_line(problem):
    frame = sys._getframe()
    while frame and frame.f_code.co_filename != PATH:
        frame = frame.f_back
    problem._line = frame and frame.f_lineno


def record(name, required, defaults, **methods):
    fields = [(key, object, dataclasses.field(default_factory=lambda value=value: value.copy() if hasattr(value, "copy") else value))
              for key, value in defaults.items()]
    return dataclasses.make_dataclass(name, required + fields, namespace=methods)


Problem = record("Problem", ["length"], dict(DEFAULTS, meta={}), __post_init__=note_line)


def mktag(tag, dimension, precision, direction, inplace, real):
    way, kind = {-1: "forward", 1: "backward"}[direction], "real" if real else "complex"
    return f"{tag}_{dimension}D_{precision}_{way}_{kind}_{'in-place' if inplace else 'out-of-place'}"


def default_length_params(tag, lengths, nbatch, ngpus=1, mp_size=1, mp_exec="/usr/bin/mpirun",
                          precisions=KINDS["precisions"], directions=KINDS["directions"], inplaces=KINDS["inplaces"],
                          reals=KINDS["reals"], min_wgs=64, max_wgs=512, ingrid=[1, 1, 1], outgrid=[1, 1, 1],
                          full_token=False, meta={}):
    shared = {key: value for key, value in locals().items() if key in DEFAULTS and key != "tag"}
    for precision, direction, inplace, real, size in itertools.product(precisions, directions, inplaces, reals, lengths):
        size = size if hasattr(size, "__len__") else (size,)
        yield Problem(size, precision=precision, direction=direction, inplace=inplace, real=real, meta=meta,
                      tag=mktag(tag, len(size), precision, direction, inplace, real), **shared)


def radix_problems(self):
    if self.radix < 2 or min(self.xmin, self.ymin, self.zmin) < 1:
        raise ValueError("the lengths never grow: the radix must be 2 or more, and each least length 1 or more")
    bounds = [(self.xmin, self.xmax), (self.ymin, self.ymax), (self.zmin, self.zmax)][:self.dimension]
    scales = list(itertools.takewhile(lambda scale: all(low * scale <= high for low, high in bounds),
                                      (self.radix ** power for power in itertools.count())))
    for way, width, real, inplace, scale in itertools.product(self.direction, self.precision, self.real, self.inplace, scales):
        yield Problem([low * scale for low, _ in bounds], nbatch=self.nbatch, direction=way, precision=width, real=real,
                      inplace=inplace, tag=mktag(f"radix{self.radix}", self.dimension, width, way, inplace, real))


def table_problems(self):
    for (length, nbatch), width, real, inplace in itertools.product(self.table, self.precision, self.real, self.inplace):
        yield Problem(length, nbatch=nbatch, precision=width, real=real, inplace=inplace)


def filtered_problems(self):
    for problem in self.generator.generate_problems():
        if len(problem.length) in self.dimension and all(getattr(problem, key) in getattr(self, key) for key in CHOICES):
            yield problem


def built_in(name, skip=1):
    listing = subprocess.run(request["self"] + ["run", "-S", name, "--list", "--json"], stdout=subprocess.PIPE, check=True)
    listed = [json.loads(line) for line in listing.stdout.splitlines()]
    for _, of_tag in itertools.groupby(listed, lambda fields: fields["tag"]):
        for fields in list(of_tag)[::skip]:
            yield Problem(tuple(fields.pop("length")), nbatch=fields.pop("batch"), **fields)


def load_suite(name, fname=None):
    if fname is None:
        return getattr(__import__("suites"), name)
    return __import__("runpy").run_path(fname if os.path.isfile(fname) else f"{fname}.py")[name]


def suite_problems(self):
    for path, _, name in (text.rpartition(":") for text in self.suite_names):
        yield from load_suite(name, path or None)()


def offer(name, **members):
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(members)
    return module


def join(separator, items):
    return separator.join(map(str, items))


CHOICES = dict(direction=[-1, 1], inplace=[True, False], real=[True, False], precision=["single", "double"])
RadixProblemGenerator = record("RadixProblemGenerator", [], dict(
    CHOICES, dimension=1, xmin=2, xmax=1024, ymin=2, ymax=1024, zmin=2, zmax=1024, radix=2, nbatch=1),
    generate_problems=radix_problems)
common = dict(Problem=Problem, mktag=mktag, RadixProblemGenerator=RadixProblemGenerator)
offer("perflib", __path__=[], specs=offer("perflib.specs"), generators=offer(
    "perflib.generators", load_suite=load_suite, **common,
    VerbatimGenerator=record("VerbatimGenerator", ["problems"], {}, generate_problems=lambda self: iter(self.problems)),
    SuiteProblemGenerator=record("SuiteProblemGenerator", ["suite_names"], {}, generate_problems=suite_problems),
    TableProblemGenerator=record("TableProblemGenerator", ["table"], dict(inplace=[False], real=[False], precision=["single"]),
                                 generate_problems=table_problems),
    FilteredProblemGenerator=record("FilteredProblemGenerator", [], dict(dimension=[1, 2, 3], **CHOICES),
                                    generate_problems=filtered_problems,
                                    __call__=lambda self, generator: setattr(self, "generator", generator) or self),
), utils=offer(
    "perflib.utils", join=join, flatten=lambda lists: [item for part in lists for item in part],
    product=lambda factors: functools.reduce(operator.mul, factors, 1),
    shape=lambda size, nbatch: [nbatch, *(size if hasattr(size, "__len__") else [size])],
    **{f"{letter}join": functools.partial(join, separator) for letter, separator in zip("snct", " \n,\t")}))

# A suites.py of the user's own, beside the file, comes before ours.
sys.path.insert(0, os.path.dirname(PATH))
if not os.path.isfile(os.path.join(sys.path[0], "suites.py")) or os.path.basename(PATH) == "suites.py":
    offer("suites", default_length_params=default_length_params, product=itertools.product, **common,
          lengths={key: [size[0] if len(size) == 1 else tuple(size) for size in sizes] for key, sizes in request["sizes"].items()},
          def_tuning_min_wgs=64, def_tuning_max_wgs=512, def_export_full_token=False, default_ngpus=1, def_mp_size=1,
          def_mp_exec="/usr/bin/mpirun", def_ingrid=[1, 1, 1], def_outgrid=[1, 1, 1],
          **{f"all_{key}": values for key, values in KINDS.items()},
          **{name: functools.partial(built_in, name) for name in request["builtIn"]})


def plain(value):
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    is_json = value is None or isinstance(value, (int, str)) or isinstance(value, float) and value.is_integer()
    return value if is_json else str(value)


def answer(problem):
    if not isinstance(problem, Problem):
        return dict(problem=repr(problem))
    keys = ("length", "direction", "real", "inplace", "precision", "istride", "ostride", "idist", "odist", "tag")
    fields = {key: plain(getattr(problem, key)) for key in keys}
    fields.update(batch=plain(problem.nbatch), meta={str(key): str(value) for key, value in dict(problem.meta or {}).items()})
    keys = ("istride", "ostride", "mp_size", "mp_exec", "ingrid", "outgrid", "ngpus", "min_wgs", "max_wgs", "full_token")
    shown = {key: text for key in keys for text in [repr(getattr(problem, key))] if text != repr(DEFAULTS[key])}
    style = {"tuple": "tuple", "ndarray": "array"}.get(type(problem.length).__name__, "list")
    return dict(problem=fields, record=dict(lengthAs=style, fields=shown), line=getattr(problem, "_line", None))


def answers():
    try:
        scope = offer("user_suite", __file__=PATH).__dict__
        exec(compile(request["source"], PATH, "exec"), scope)
        if not callable(scope.get(request["name"])):
            yield dict(names=[key for key, value in scope.items() if inspect.isfunction(value) and value.__globals__ is scope])
            return
        yield from map(answer, itertools.islice(scope[request["name"]](), request["most"]))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == PATH]
        if isinstance(error, SyntaxError) and error.filename == PATH:
            lines.append(error.lineno)
        yield dict(error=f"{type(error).__name__}: {getattr(error, 'msg', error)}", line=lines[-1] if lines else None)


with open(request["output"], "w", encoding="utf-8") as stream:
    stream.writelines(json.dumps(item) + "\n" for item in answers())
    stream.write("end\n")
`;
