import text from "./sitecustomize.py" with { type: "text" };

export const PYTHON_HOOK: string = text;
