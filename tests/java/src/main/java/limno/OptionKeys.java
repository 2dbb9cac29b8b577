package limno;

import org.apache.paimon.CoreOptions;
import org.apache.paimon.options.ConfigOption;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;

final class OptionKeys {
    static Object all(JsonNode request) {
        return CoreOptions.getOptions().stream().map(ConfigOption::key).toList();
    }
}
