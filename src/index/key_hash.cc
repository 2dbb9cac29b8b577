#include "index/key_hash.h"

#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

namespace limno {

uint64_t HashKey(std::string_view key) { return XXH64(key.data(), key.size(), 0); }

}  // namespace limno
