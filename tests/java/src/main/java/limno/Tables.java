package limno;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeJsonParser;

/** Creates, opens and alters the table at a request's "table": a directory WAREHOUSE/DB.db/NAME. */
final class Tables {
    private Tables() {}

    /** Opens the table afresh, with the request's "options" laid over its own. */
    static FileStoreTable open(JsonNode request) throws Exception {
        try (Catalog catalog = catalog(request)) {
            return ((FileStoreTable) catalog.getTable(identifier(request))).copy(options(request));
        }
    }

    /** Takes "columns" as [name, type] pairs, "primary_key", "partition_by" and "options". */
    static boolean create(JsonNode request) throws Exception {
        Schema.Builder schema = Schema.newBuilder()
                .primaryKey(strings(request.path("primary_key")))
                .partitionKeys(strings(request.path("partition_by")))
                .options(options(request));
        for (JsonNode column : request.get("columns")) {
            schema.column(column.get(0).asText(), type(column.get(1)));
        }
        try (Catalog catalog = catalog(request)) {
            Identifier identifier = identifier(request);
            catalog.createDatabase(identifier.getDatabaseName(), true);
            catalog.createTable(identifier, schema.build(), false);
        }
        return true;
    }

    /** Applies "changes" one by one, each [action, dotted column path or option, new name, type or value]. */
    static boolean alter(JsonNode request) throws Exception {
        try (Catalog catalog = catalog(request)) {
            for (JsonNode change : request.get("changes")) {
                catalog.alterTable(identifier(request), schemaChange(change), false);
            }
        }
        return true;
    }

    static IOManager scratchSpace() {
        return IOManager.create(System.getProperty("java.io.tmpdir"));
    }

    private static SchemaChange schemaChange(JsonNode change) {
        String[] column = change.get(1).asText().split("\\.");
        return switch (change.get(0).asText()) {
            case "set" -> SchemaChange.setOption(change.get(1).asText(), change.get(2).asText());
            case "add" -> SchemaChange.addColumn(column, type(change.get(2)), null, null);
            case "drop" -> SchemaChange.dropColumn(column);
            case "rename" -> SchemaChange.renameColumn(column, change.get(2).asText());
            case "retype" -> SchemaChange.updateColumnType(column, type(change.get(2)), true);
            default -> throw new IllegalArgumentException("unknown change " + change);
        };
    }

    private static DataType type(JsonNode json) {
        return DataTypeJsonParser.parseDataType(json);
    }

    private static Catalog catalog(JsonNode request) {
        var options = new Options();
        options.set("warehouse", directory(request).getParent().getParent().toString());
        options.set("cache-enabled", "false");
        return CatalogFactory.createCatalog(CatalogContext.create(options));
    }

    private static Identifier identifier(JsonNode request) {
        Path directory = directory(request);
        String database = directory.getParent().getFileName().toString().replaceFirst("\\.db$", "");
        return Identifier.create(database, directory.getFileName().toString());
    }

    private static Path directory(JsonNode request) {
        return Path.of(request.get("table").asText());
    }

    private static Map<String, String> options(JsonNode request) {
        var options = new HashMap<String, String>();
        request.path("options").fields().forEachRemaining(e -> options.put(e.getKey(), e.getValue().asText()));
        return options;
    }

    private static List<String> strings(JsonNode array) {
        var strings = new ArrayList<String>();
        array.forEach(element -> strings.add(element.asText()));
        return strings;
    }
}
