interface Problem {
  code?: string;
  detail?: string;
  owner?: string;
  conflicts?: string[];
}

/** A failed request. Its message is fit to show, and says what to do. Status 0 means no answer. */
export class ApiError extends Error {
  readonly code?: string;
  readonly owner?: string;
  readonly conflicts?: string[];

  constructor(
    readonly status: number,
    problem: Problem = {},
    /** How long the server asked to be left alone. */
    readonly retryAfterMs = 0,
  ) {
    super(sentence(problem.detail ?? fallbackDetail(status)));
    this.code = problem.code;
    this.owner = problem.owner;
    this.conflicts = problem.conflicts;
  }
}

function fallbackDetail(status: number): string {
  if (status === 0) return 'Cairn did not answer. Check your connection, then try again.';
  if (status === 413) return 'This is larger than the server accepts. Ask an operator to raise the limit.';
  return `The server answered with status ${status}. Try again, and tell an operator if it goes on.`;
}

function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  return new ApiError(0, {
    detail: `Something went wrong (${String(error)}). Reload the page and try again.`,
  });
}

/** Whether the same request may well succeed in a moment, or through another node. */
export const mayPass = (error: unknown) =>
  error instanceof ApiError && [0, 408, 429, 502, 503, 504].includes(error.status);

/** Reads a problem document, or makes do with the status when a proxy answered instead of Cairn. */
export async function errorFrom(response: Response): Promise<ApiError> {
  const problem = (await response.json().catch(() => null)) as Problem | null;
  const seconds = Number(response.headers.get('Retry-After')) || 0;
  return new ApiError(response.status, problem ?? undefined, seconds * 1000);
}

/** Turns a failure with the given status into `undefined`. */
export async function unless<T>(status: number, request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof ApiError && error.status === status) return undefined;
    throw error;
  }
}
