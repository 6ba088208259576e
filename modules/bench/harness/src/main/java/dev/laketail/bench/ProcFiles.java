package dev.laketail.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a process's memory and CPU time from Linux's /proc. */
final class ProcFiles {
  private static final Pattern PEAK_RESIDENT = Pattern.compile("VmHWM:\\s+(\\d+) kB");
  private static final long MILLIS_PER_TICK = 10;
  // The numbers of cutime and cstime in proc_pid_stat(5), counted from the field after the name.
  private static final int CHILDREN_USER_TICKS = 13;
  private static final int CHILDREN_SYSTEM_TICKS = 14;

  private ProcFiles() {}

  /** Returns 0 once the process has exited. */
  static long peakResidentBytes(ProcessHandle process) {
    try {
      Matcher peak = PEAK_RESIDENT.matcher(read(process, "status"));
      return peak.find() ? Long.parseLong(peak.group(1)) * 1024 : 0;
    } catch (IOException exited) {
      return 0;
    }
  }

  /** Returns the CPU time of the children that the process has waited for. */
  static Duration cpuOfEndedChildren(ProcessHandle parent) throws IOException {
    String stat = read(parent, "stat");
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    long ticks =
        Long.parseLong(fields[CHILDREN_USER_TICKS]) + Long.parseLong(fields[CHILDREN_SYSTEM_TICKS]);
    return Duration.ofMillis(ticks * MILLIS_PER_TICK);
  }

  /** Returns the CPU time of the process and of all its children, running or ended. */
  static Duration cpuOfFamily(ProcessHandle parent) throws IOException {
    return parent
        .children()
        .map(ProcFiles::ownCpu)
        .reduce(ownCpu(parent), Duration::plus)
        .plus(cpuOfEndedChildren(parent));
  }

  private static Duration ownCpu(ProcessHandle process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO);
  }

  private static String read(ProcessHandle process, String file) throws IOException {
    return Files.readString(Path.of("/proc", Long.toString(process.pid()), file));
  }
}
