#pragma once

#include "file/file_format.h"

namespace limno {

// These may throw, as may the objects that they return. Use them through file/file_format.h, which catches.

Status CheckAvroWritable(Fields fields, const FileOptions& options);

Result<std::unique_ptr<FileReader>> OpenAvroReader(std::shared_ptr<InputFile> file, const FileOptions& options,
                                                   const Context& context);

Result<std::unique_ptr<FileWriter>> NewAvroWriter(std::unique_ptr<OutputFile> output, Fields fields,
                                                  const FileOptions& options, const Context& context);

}  // namespace limno
