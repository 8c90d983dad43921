// Runs as a second thread of each child process, because the job may never yield the first. It measures the
// whole process, since a heap limit would miss buffers and WebAssembly.

const CHECK_EVERY_MS = 25;

const limitBytes = Number(process.argv[2]) * 2 ** 20;
const parentPid = Number(process.argv[3]);

setInterval(() => {
  const isOrphan = process.ppid !== parentPid;
  if (isOrphan || process.memoryUsage.rss() > limitBytes) process.kill(process.pid, "SIGKILL");
}, CHECK_EVERY_MS);

export {};
