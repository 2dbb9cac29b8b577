"""Random Paimon tables, and rows for them, whose contents do not depend on when a writer chooses to compact.

Retractions and sequence fields make some merges depend on how versions are grouped. A table gets those only if it is
`settled`: it is compacted only on request, or has deletion vectors and so merges each commit at once.
"""

from tests.interop.column_types import BIGINT, BOOLEAN, DOUBLE, INT, STRING, array, decimal, map_of, scaled

KEYS = 40
WORDS = ["ash", "birch", "cedar of more than sixteen letters", "elm", "fir"]
# A column's type, a random value, and the aggregate functions that apply to it.
VALUES = {
    "count": (INT, lambda rng: rng.randrange(-9, 50), ["sum", "min", "max", "last_value", "first_non_null_value"]),
    "factor": (BIGINT, lambda rng: rng.choice([-1, 1, 1, 2]), ["product", "sum", "first_value"]),
    "score": (DOUBLE, lambda rng: rng.randrange(1, 99) / 4, ["sum", "max", "last_non_null_value"]),
    "price": (decimal(20, 2), lambda rng: scaled(rng.randrange(999), 2), ["sum", "min"]),
    "done": (BOOLEAN, lambda rng: rng.random() < 0.5, ["bool_and", "bool_or"]),
    "word": (STRING, lambda rng: rng.choice(WORDS), ["listagg", "max", "last_value", "last_non_null_value"]),
    "items": (array(INT), lambda rng: rng.sample(range(5), rng.randint(1, 2)), ["collect", "last_non_null_value"]),
    "pairs": (map_of(STRING, INT), lambda rng: [[rng.choice(WORDS), rng.randrange(9)]], ["merge_map"]),
}
RETRACTABLE = {"sum", "last_value", "last_non_null_value", "collect", "merge_map"}
COMMUTATIVE = {"sum", "min", "max", "bool_and", "bool_or"}
INDEXES = {
    "bloom-filter": ["count", "word"],
    "bitmap": ["count", "word", "done"],
    "bsi": ["count", "factor"],
    "range-bitmap": ["count", "score", "word"],
}


class Design:
    """The definition of a table, and what may be written to it."""

    def __init__(self, rng):
        self.rng = rng
        self.options = {"file.format": rng.choice(["parquet", "parquet", "orc", "avro"])}
        self.buckets = rng.choice(["fixed"] * 4 + ["dynamic"] * 3 + ["cross", "postpone", "append", "append", "hashed"])
        self.keyed = self.buckets not in ("append", "hashed")
        self.partition_by = ["part"] if self.buckets == "cross" or rng.random() < 0.4 else []
        self.primary_key = []
        if self.keyed:
            self.primary_key = ["id"] if self.buckets == "cross" else [*self.partition_by, "id"]
        self.values = rng.sample(sorted(VALUES), 4)
        self.columns = {"part": INT, "id": BIGINT, "version": INT} | {name: VALUES[name][0] for name in self.values}
        self.makers = {name: VALUES[name][1] for name in self.values} | {"version": lambda rng: rng.randrange(4)}
        self.never_null = set()
        self.engine = self.producer = "none"
        self.settled = self.retracts = False
        self._choose_buckets()
        self._choose_mode()
        if self.keyed:
            self._choose_rules()
        self._choose_tuning()

    def rows(self, columns, partition=None):
        rng = self.rng
        first, width = rng.choice([(0, KEYS), (0, KEYS), (rng.randrange(KEYS), 6)])
        rows = []
        for _ in range(rng.choice([1, 8, 30, 30])):
            cells = {"part": partition or rng.randint(1, 2), "id": first + rng.randrange(width)}
            rows.append([cells[name] if name in cells else self._value(name) for name in columns])
        return rows

    def kinds(self, count):
        if not self.retracts or self.rng.random() < 0.3:
            return []
        return self.rng.choices(["+I", "+U", "-U", "-D"], [4, 2, 1, 2], k=count)

    def _value(self, name):
        return None if name not in self.never_null and self.rng.random() < 0.25 else self.makers[name](self.rng)

    def _sometimes(self, key, *values, chance=0.5):
        if self.rng.random() < chance:
            self.options[key] = self.rng.choice(values)
        return key in self.options

    def _choose_buckets(self):
        if self.buckets in ("fixed", "hashed"):
            self.options |= {"bucket": self.rng.choice("123"), "bucket-key": "id"}
            self._sometimes("bucket-function.type", "mod", "hive")
        elif self.buckets == "postpone":
            self.options["bucket"] = "-2"
        elif self.keyed:
            self.options["dynamic-bucket.target-row-num"] = self.rng.choice(["12", "100"])

    def _choose_mode(self):
        if self.keyed:
            self.engine = self.rng.choice(["deduplicate", "partial-update", "aggregation"] * 3 + ["first-row"])
            self.options["merge-engine"] = self.engine
        mode = self.rng.choice(["compacting", "vectors", "write-only"])
        producers = ["none", "input", "lookup", "lookup", "full-compaction"]
        if self.engine == "first-row":
            mode, producers = "compacting", ["none", "lookup"]
        if self.buckets == "postpone":
            mode, producers = "compacting", ["none"]
        if mode == "vectors":
            self.options["deletion-vectors.enabled"] = "true"
            self._sometimes("deletion-vectors.bitmap64", "true")
            producers.remove("full-compaction")
        elif mode == "write-only":
            self.options["write-only"] = "true"
            producers = ["none", "input", "full-compaction"]
        self.settled = mode != "compacting"
        if self.keyed:
            self.options["changelog-producer"] = self.producer = self.rng.choice(producers)
        if self.producer in ("lookup", "full-compaction"):
            self._sometimes("changelog-producer.row-deduplicate", "true", chance=0.3)

    def _choose_rules(self):
        crosses = self.buckets == "cross"
        # With ignored deletes, a key that moves would stay in its old partition too, which Limno refuses.
        ignores = not crosses and self._sometimes("ignore-delete", "true", chance=0.15)
        # Java turns a retraction into an insert when it sends it to its key's old partition.
        self.retracts = ignores or (self.settled and not crosses) or self.engine == "deduplicate"
        may_reorder = self.engine == "deduplicate" or (self.settled and self.engine != "first-row")
        if may_reorder and not crosses and self._sometimes("sequence.field", "version", chance=0.3):
            self._sometimes("sequence.field.sort-order", "descending", chance=0.3)
            self.retracts = ignores or self.settled
        if self.engine == "aggregation":
            removes = self.settled and not ignores
            removes = removes and self._sometimes("aggregation.remove-record-on-delete", "true", chance=0.3)
            for name in self.values:
                if functions := [each for each in VALUES[name][2] if not removes or each in RETRACTABLE]:
                    self._aggregate(name, functions)
        elif self.engine == "partial-update":
            self._choose_partial_update(ignores)

    def _choose_partial_update(self, ignores):
        if "sequence.field" in self.options or self.rng.random() < 0.4:
            if self.retracts and not ignores:
                self.options["partial-update.remove-record-on-delete"] = "true"
            return
        group = self.values[:3]
        self.options["fields.version.sequence-group"] = ",".join(group)
        # A lone record keeps the values of a group without a sequence, which a merge would skip.
        if "write-only" not in self.options:
            self.never_null.add("version")
        for name in group[:2]:
            if functions := [each for each in VALUES[name][2] if self.settled or each in COMMUTATIVE]:
                self._aggregate(name, functions)
        if self.settled and not ignores:
            self._sometimes("partial-update.remove-record-on-sequence-group", "version", chance=0.4)

    def _aggregate(self, name, functions):
        function = self.options[f"fields.{name}.aggregate-function"] = self.rng.choice(functions)
        if function not in RETRACTABLE:
            self.options[f"fields.{name}.ignore-retract"] = "true"

    def _choose_tuning(self):
        """Settings that must not change which rows a table has."""
        self._sometimes("num-sorted-run.compaction-trigger", "2", "3", chance=0.7)
        self._sometimes("manifest.merge-min-count", "2", "4")
        self._sometimes("metadata.stats-mode", "none", "counts", "truncate(2)", "full", chance=0.3)
        self._sometimes("source.split.target-size", "1 b", chance=0.3)
        self._sometimes("compaction.min.file-num", "2", "3")
        if self.keyed:
            self._sometimes("data-file.thin-mode", "true", chance=0.15)
        if self.rng.random() < 0.5:
            index = self.rng.choice(sorted(INDEXES))
            if names := [name for name in INDEXES[index] if name in self.values]:
                self.options[f"file-index.{index}.columns"] = ",".join(names)
                self.options |= {f"file-index.{index}.{name}.items": "100" for name in names if index == "bloom-filter"}
                self._sometimes("file-index.in-manifest-threshold", "1 b")
