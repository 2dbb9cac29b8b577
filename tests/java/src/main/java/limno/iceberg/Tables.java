package limno.iceberg;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Creates, opens and alters path-based tables. */
final class Tables {
    private static final HadoopTables TABLES = new HadoopTables(configuration());

    private Tables() {}

    static Table open(JsonNode request) {
        return TABLES.load(request.get("table").asText());
    }

    static String create(JsonNode request) {
        Schema schema = SchemaParser.fromJson(request.get("schema").toString());
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        texts(request.path("partition_by")).forEach(term -> addPartitionField(spec, term.split("[(), ]+")));
        var options = new HashMap<String, String>();
        request.path("options").fields().forEachRemaining(each -> options.put(each.getKey(), each.getValue().asText()));
        return TABLES.create(schema, spec.build(), options, request.get("table").asText()).location();
    }

    /** Spark cannot give a column a default. */
    static int addColumn(JsonNode request) {
        Table table = open(request);
        Type type = Types.fromPrimitiveString(request.get("type").asText());
        table.updateSchema()
                .addColumn(request.get("name").asText(), type, Values.literal(request.get("default"), type))
                .commit();
        return table.schema().schemaId();
    }

    static List<String> texts(JsonNode array) {
        var texts = new ArrayList<String>();
        array.forEach(text -> texts.add(text.asText()));
        return texts;
    }

    private static void addPartitionField(PartitionSpec.Builder spec, String[] words) {
        String column = words[words.length - 1];
        switch (words.length == 1 ? "identity" : words[0]) {
            case "identity" -> spec.identity(column);
            case "year" -> spec.year(column);
            case "month" -> spec.month(column);
            case "day" -> spec.day(column);
            case "hour" -> spec.hour(column);
            case "bucket" -> spec.bucket(column, Integer.parseInt(words[1]));
            case "truncate" -> spec.truncate(column, Integer.parseInt(words[1]));
            default -> throw new IllegalArgumentException("unknown transform " + words[0]);
        }
    }

    private static Configuration configuration() {
        var configuration = new Configuration();
        configuration.set("fs.file.impl", LocalFiles.class.getName());
        return configuration;
    }
}
