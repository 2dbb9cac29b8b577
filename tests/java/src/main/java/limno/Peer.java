package limno;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import limno.iceberg.IcebergPeer;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.core.json.JsonReadFeature;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.core.json.JsonWriteFeature;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.json.JsonMapper;

/**
 * Java Paimon and Iceberg behind a line protocol: one JSON request on standard input, one JSON reply on standard output.
 *
 * <p>A request names its "op", which may be a static method such as "Tags.create". The reply holds either a "result" or an "error".
 */
public final class Peer {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
            .build();

    private final Benchmarks benchmarks = new Benchmarks();
    private final IcebergPeer iceberg = new IcebergPeer();

    public static void main(String[] args) throws Exception {
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        System.setOut(System.err);
        var peer = new Peer();
        for (String line; (line = requests.readLine()) != null; ) {
            replies.println(JSON.writeValueAsString(peer.reply(JSON.readTree(line))));
        }
        System.exit(0); // Paimon's thread pools would keep the process alive.
    }

    private Map<String, Object> reply(JsonNode request) {
        try {
            return Map.of("result", run(request));
        } catch (Exception | LinkageError e) {
            var trace = new StringWriter();
            e.printStackTrace(new PrintWriter(trace));
            return Map.of("error", trace.toString());
        }
    }

    private Object run(JsonNode request) throws Exception {
        String op = request.get("op").asText();
        if (request.path("format").asText().equals("iceberg")) {
            return iceberg.run(op, request);
        }
        String[] parts = op.split("\\.");
        if (parts.length == 2) {
            return Class.forName("limno." + parts[0]).getDeclaredMethod(parts[1], JsonNode.class).invoke(null, request);
        }
        return switch (op) {
            case "create" -> Tables.create(request);
            case "alter" -> Tables.alter(request);
            case "insert" -> Writes.insert(request);
            case "optimize" -> Writes.compact(Tables.open(request));
            case "read" -> Reads.read(request);
            case "lookup" -> Reads.lookup(request);
            case "files" -> Reads.files(request);
            case "load" -> benchmarks.load(request);
            case "scan" -> benchmarks.scan(request);
            case "count" -> benchmarks.count(request);
            case "write" -> benchmarks.write(request);
            case "compact" -> benchmarks.compact(request);
            case "find" -> benchmarks.find(request);
            case "trickle", "upsert" -> benchmarks.stream(request);
            default -> throw new IllegalArgumentException("unknown op " + op);
        };
    }
}
