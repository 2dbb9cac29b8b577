#pragma once

#include <string>
#include <string_view>

namespace limno {

/// Appends `text` as a string of JSON.
void AppendJsonText(std::string& out, std::string_view text);
/// The same by itself. Valid until the thread's next call.
std::string_view JsonText(std::string_view text);

}  // namespace limno
