package limno.iceberg;

import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Java Iceberg's own API, without Spark. It answers the requests whose "format" is "iceberg". */
public final class IcebergPeer {
    private final Benchmarks benchmarks = new Benchmarks();

    public Object run(String op, JsonNode request) throws Exception {
        return switch (op) {
            case "create" -> Tables.create(request);
            case "add-column" -> Tables.addColumn(request);
            case "insert" -> Writes.write(request);
            case "read" -> Reads.read(request);
            case "files" -> Reads.files(request);
            case "list-files" -> Benchmarks.listFiles(request);
            case "load" -> benchmarks.load(request);
            case "write" -> benchmarks.write(request);
            case "scan" -> benchmarks.scan(request);
            case "plan" -> benchmarks.plan(request);
            default -> throw new IllegalArgumentException("unknown op " + op);
        };
    }
}
