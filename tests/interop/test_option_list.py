import json
from fnmatch import fnmatchcase


def test_every_option_of_java_is_honoured_harmless_or_refused(limno, java):
    patterns = [option["key"] for option in json.loads(limno("options", "--json").stdout)]
    keys = set(java.peer.call("OptionKeys.all")) - {"primary-key", "partition"}
    assert len(keys) > 200
    assert [key for key in sorted(keys) if not any(fnmatchcase(key, pattern) for pattern in patterns)] == []
    assert len(patterns) == len(set(patterns))
