package limno;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.shade.org.apache.datasketches.hll.HllSketch;
import org.apache.paimon.shade.org.apache.datasketches.hll.TgtHllType;
import org.apache.paimon.shade.org.apache.datasketches.memory.Memory;
import org.apache.paimon.shade.org.apache.datasketches.theta.Sketch;
import org.apache.paimon.shade.org.apache.datasketches.theta.UpdateSketch;
import org.apache.paimon.shade.org.roaringbitmap.RoaringBitmap;
import org.apache.paimon.shade.org.roaringbitmap.longlong.Roaring64Bitmap;
import org.apache.paimon.types.DataTypes;

/** The serialized sets that the aggregate functions rbm32, rbm64, hll_sketch and theta_sketch unite. */
final class Sets {
    private Sets() {}

    /** The set for a "function" of the numbers in "ranges", each a [first, count, step]. */
    static Object write(JsonNode request) throws Exception {
        var builder = LongStream.builder();
        for (JsonNode range : request.get("ranges")) {
            LongStream.range(0, range.get(1).asLong())
                    .forEach(i -> builder.add(range.get(0).asLong() + i * range.get(2).asLong()));
        }
        long[] numbers = builder.build().toArray();
        var bytes = new ByteArrayOutputStream();
        switch (request.get("function").asText()) {
            case "rbm32" -> {
                var bitmap = RoaringBitmap.bitmapOf(Arrays.stream(numbers).mapToInt(n -> (int) n).toArray());
                bitmap.runOptimize();
                bitmap.serialize(new DataOutputStream(bytes));
            }
            case "rbm64" -> {
                var bitmap = Roaring64Bitmap.bitmapOf(numbers);
                bitmap.runOptimize();
                bitmap.serialize(new DataOutputStream(bytes));
            }
            case "hll_sketch" -> {
                var sketch = new HllSketch(10 + numbers.length % 3, TgtHllType.values()[numbers.length / 3 % 3]);
                Arrays.stream(numbers).forEach(sketch::update);
                bytes.write(sketch.toCompactByteArray());
            }
            default -> {
                var sketch = UpdateSketch.builder().build();
                Arrays.stream(numbers).forEach(sketch::update);
                bytes.write(sketch.compact().toByteArray());
            }
        }
        return Values.format(bytes.toByteArray(), DataTypes.BYTES());
    }

    /** Numbers that are the same for two serializations of one "set". */
    static List<Number> describe(JsonNode request) throws Exception {
        var bytes = (byte[]) Values.parse(request.get("set"), DataTypes.BYTES());
        switch (request.get("function").asText()) {
            case "rbm32" -> {
                var bitmap = new RoaringBitmap();
                bitmap.deserialize(ByteBuffer.wrap(bytes));
                return List.of(bitmap.getCardinality(), Arrays.hashCode(bitmap.toArray()));
            }
            case "rbm64" -> {
                var bitmap = new Roaring64Bitmap();
                bitmap.deserialize(new DataInputStream(new ByteArrayInputStream(bytes)));
                // Finding and adding numbers use parts of the tree that listing them does not.
                long found = Arrays.stream(bitmap.toArray()).filter(bitmap::contains).count();
                bitmap.addLong(0x1234_5678_9abc_def0L);
                return List.of(found, Arrays.hashCode(bitmap.toArray()));
            }
            case "hll_sketch" -> {
                var sketch = HllSketch.heapify(bytes);
                return List.of(sketch.getLgConfigK(), Math.round(sketch.getCompositeEstimate()));
            }
            default -> {
                var sketch = Sketch.heapify(Memory.wrap(bytes));
                return List.of(sketch.getRetainedEntries(), sketch.getEstimate());
            }
        }
    }
}
