import jsep from "npm:jsep@1.6.0";
import { messageOf, UserError } from "../errors.ts";
import { parseNumber } from "../numbers.ts";
import { quoted } from "../text.ts";
import type { Combination } from "./parameters.ts";

// The library only parses. The few kinds of node below are all that is ever worked out, so no text can run as code.

type Value = number | string | boolean;
type Expression = (combination: Combination) => Value;

/** A fault in a condition, as a phrase. */
class Fault extends Error {}

const LONGEST = 2000;
const ADVICE = "Write a condition such as 'T*U <= 128 && T % 8 == 0'";

const OF_NUMBERS: Readonly<Record<string, (a: number, b: number) => Value>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

const FUNCTIONS = new Map<string, (...values: number[]) => number>([
  ["min", Math.min],
  ["max", Math.max],
  ["abs", Math.abs],
  ["floor", Math.floor],
  ["ceil", Math.ceil],
]);

// Python's spellings, which users of other tuners write.
jsep.addBinaryOp("or", 1);
jsep.addBinaryOp("and", 2);

function toValue(text: string): Value {
  return text === "true" || text === "false" ? text === "true" : parseNumber(text) ?? text;
}

function toNumber(value: Value): number {
  if (typeof value !== "number") throw new Fault(`${quoted(String(value))} is no number`);
  if (!Number.isFinite(value)) throw new Fault("it divides by zero");
  return value;
}

function toTruth(value: Value): boolean {
  if (typeof value === "boolean") return value;
  // A switch is often swept as 0,1.
  if (value === 0 || value === 1) return value === 1;
  throw new Fault(`${quoted(String(value))} is neither true nor false`);
}

function compileBinary(operator: string, left: Expression, right: Expression): Expression {
  if (operator === "&&" || operator === "and") return (values) => toTruth(left(values)) && toTruth(right(values));
  if (operator === "||" || operator === "or") return (values) => toTruth(left(values)) || toTruth(right(values));
  if (operator === "==") return (values) => left(values) === right(values);
  if (operator === "!=") return (values) => left(values) !== right(values);
  const operate = OF_NUMBERS[operator];
  if (!operate) throw new Fault(`it cannot use ${operator}`);
  return (values) => {
    const result = operate(toNumber(left(values)), toNumber(right(values)));
    return typeof result === "number" ? toNumber(result) : result;
  };
}

function compileUnary(operator: string, operand: Expression): Expression {
  if (operator === "!") return (values) => !toTruth(operand(values));
  if (operator === "-") return (values) => -toNumber(operand(values));
  throw new Fault(`it cannot use ${operator}`);
}

function compile(expression: jsep.Expression, names: readonly string[]): Expression {
  const node = expression as jsep.CoreExpression;
  const part = (child: jsep.Expression): Expression => compile(child, names);
  if (node.type === "BinaryExpression") return compileBinary(node.operator, part(node.left), part(node.right));
  if (node.type === "UnaryExpression") return compileUnary(node.operator, part(node.argument));
  if (node.type === "Literal" && node.value !== null) {
    const value = toValue(String(node.value));
    return () => value;
  }
  if (node.type === "Identifier") {
    if (names.includes(node.name)) return (values) => toValue(values[node.name] ?? "");
    throw new Fault(`${node.name} is none of the parameters ${names.join(", ")}, and text needs quotes`);
  }
  if (node.type === "CallExpression") {
    const call = FUNCTIONS.get(String(node.callee.name));
    if (!call) throw new Fault(`its only functions are ${[...FUNCTIONS.keys()].join(", ")}`);
    const operands = node.arguments.map(part);
    return (values) => call(...operands.map((operand) => toNumber(operand(values))));
  }
  throw new Fault("it is not one condition");
}

function parse(text: string): jsep.Expression {
  if (text.length > LONGEST) throw new Fault(`it is longer than ${LONGEST} characters`);
  try {
    return jsep(text);
  } catch (error) {
    throw new Fault(messageOf(error).replace(/^./, (letter) => letter.toLowerCase()));
  }
}

/** How a flag's expression is read. */
interface Reading<Result> {
  flag: string;
  advice: string;
  convert(value: Value): Result;
}

function parseExpression<Result>(
  text: string,
  names: readonly string[],
  { flag, advice, convert }: Reading<Result>,
): (combination: Combination) => Result {
  function explaining<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      throw new UserError(`${flag} ${quoted(text)}: ${error.message}. ${advice}.`);
    }
  }
  const expression = explaining(() => compile(parse(text), names));
  return (combination) => explaining(() => convert(expression(combination)));
}

/** Reads a `--where` condition on the parameters that `names` lists. */
export function parseCondition(text: string, names: readonly string[]): (combination: Combination) => boolean {
  return parseExpression(text, names, { flag: "--where", advice: ADVICE, convert: toTruth });
}

/** Reads a formula such as `2*N**3`, which is the value of `flag`. */
export function parseFormula(text: string, names: readonly string[], flag: string): (values: Combination) => number {
  return parseExpression(text, names, { flag, advice: "Write a formula such as '2*N**3'", convert: toNumber });
}
