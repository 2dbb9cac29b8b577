#pragma once

#include "limno/file_system.h"

namespace limno {

/// The local file system without syncing, for spill files. Only their owner can read them.
FileSystem& ScratchFileSystem();

}  // namespace limno
