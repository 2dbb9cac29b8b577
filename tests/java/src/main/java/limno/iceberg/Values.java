package limno.iceberg;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Converts between Iceberg's generic values and the JSON of limno.Values. Times are microseconds; UUIDs are text. */
final class Values {
    private Values() {}

    static Object parse(JsonNode json, Type type) {
        if (json.isNull()) {
            return null;
        }
        return switch (type.typeId()) {
            case BOOLEAN -> json.asBoolean();
            case INTEGER -> json.asInt();
            case LONG -> json.asLong();
            case FLOAT -> (float) json.asDouble();
            case DOUBLE -> json.asDouble();
            case DECIMAL -> new BigDecimal(json.get("decimal").asText());
            case STRING -> json.asText();
            case UUID -> UUID.fromString(json.asText());
            case FIXED -> bytes(json);
            case BINARY -> ByteBuffer.wrap(bytes(json));
            case DATE -> DateTimeUtil.dateFromDays(json.asInt());
            case TIME -> DateTimeUtil.timeFromMicros(json.asLong());
            case TIMESTAMP, TIMESTAMP_NANO -> type.toString().contains("tz")
                    ? DateTimeUtil.timestamptzFromNanos(json.asLong())
                    : DateTimeUtil.timestampFromNanos(json.asLong());
            case LIST -> parseList(json, type.asListType().elementType());
            case MAP -> parseMap(json, type.asMapType());
            case STRUCT -> parseRow(json, type.asStructType());
            default -> throw new IllegalArgumentException("no JSON form for " + type);
        };
    }

    static Record parseRow(JsonNode json, Types.StructType type) {
        Record row = GenericRecord.create(type);
        for (int i = 0; i < row.size(); i++) {
            row.set(i, parse(json.get(i), type.fields().get(i).type()));
        }
        return row;
    }

    static List<Record> parseRows(JsonNode json, Types.StructType type) {
        var rows = new ArrayList<Record>();
        json.forEach(row -> rows.add(parseRow(row, type)));
        return rows;
    }

    static Literal<?> literal(JsonNode json, Type type) {
        return switch (type.typeId()) {
            case DATE, TIME -> Literal.of(json.asLong());
            case TIMESTAMP -> Expressions.micros(json.asLong() / 1000);
            case TIMESTAMP_NANO -> Expressions.nanos(json.asLong());
            default -> Expressions.lit(parse(json, type));
        };
    }

    static Object format(Object value) {
        return switch (value) {
            case null -> null;
            case Float number -> number.doubleValue();
            case BigDecimal number -> Map.of("decimal", number.toPlainString());
            case CharSequence text -> text.toString();
            case UUID id -> id.toString();
            case byte[] bytes -> Map.of("bytes", HexFormat.of().formatHex(bytes));
            case ByteBuffer bytes -> format(ByteBuffers.toByteArray(bytes));
            case LocalDate date -> DateTimeUtil.daysFromDate(date);
            case LocalTime time -> DateTimeUtil.microsFromTime(time);
            case LocalDateTime time -> DateTimeUtil.nanosFromTimestamp(time);
            case OffsetDateTime time -> DateTimeUtil.nanosFromTimestamptz(time);
            case List<?> list -> list.stream().map(Values::format).toList();
            case Map<?, ?> map -> map.entrySet().stream()
                    .map(entry -> Arrays.asList(format(entry.getKey()), format(entry.getValue())))
                    .toList();
            case StructLike row -> formatRow(row);
            default -> value;
        };
    }

    private static byte[] bytes(JsonNode json) {
        return HexFormat.of().parseHex(json.get("bytes").asText());
    }

    private static List<Object> parseList(JsonNode json, Type element) {
        var values = new ArrayList<Object>();
        json.forEach(value -> values.add(parse(value, element)));
        return values;
    }

    private static Map<Object, Object> parseMap(JsonNode json, Types.MapType type) {
        var entries = new LinkedHashMap<Object, Object>();
        json.forEach(entry -> entries.put(parse(entry.get(0), type.keyType()), parse(entry.get(1), type.valueType())));
        return entries;
    }

    private static List<Object> formatRow(StructLike row) {
        var values = new ArrayList<Object>();
        for (int i = 0; i < row.size(); i++) {
            values.add(format(row.get(i, Object.class)));
        }
        return values;
    }
}
