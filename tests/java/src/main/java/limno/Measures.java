package limno;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.Callable;

/** The timed reply of bench/contestants.py, and the steps of the row hash of bench/checksum.py. */
public final class Measures {
    /** Also the value of a null cell. */
    public static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    private Measures() {}

    public static Map<String, Object> timed(Callable<Long> work) throws Exception {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        long cpu = system.getProcessCpuTime();
        long wall = System.nanoTime();
        long value = work.call();
        return Map.of(
                "value", value,
                "wall", (System.nanoTime() - wall) / 1e9,
                "cpu", (system.getProcessCpuTime() - cpu) / 1e9);
    }

    public static long mix(long hash, long cell) {
        long product = (hash + cell) * MULTIPLIER;
        return product ^ (product >>> 32);
    }

    public static long polynomial(byte[] bytes) {
        long value = 0;
        for (int i = bytes.length - 1; i >= 0; i--) {
            value = value * MULTIPLIER + Byte.toUnsignedLong(bytes[i]);
        }
        return value;
    }
}
