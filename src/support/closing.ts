export type OnStop = (close: () => unknown) => void;

/** Whatever `open` registers is closed in reverse, on `stop` and on a failed start alike. */
export async function stoppable<T>(
  open: (onStop: OnStop) => Promise<T>,
): Promise<T & { stop(): Promise<void> }> {
  const closers: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const close of closers.splice(0).reverse()) await close();
  };
  try {
    return { ...(await open((close) => closers.push(close))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
