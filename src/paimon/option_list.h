#pragma once

#include <string>
#include <vector>

namespace limno::paimon {

struct ListedOption {
  enum class Treatment {
    kHonoured,
    /// Rows and their safety are the same without it.
    kHarmless,
    kRefused,
  };
  /// One that ends in * stands for all that start so, and are not listed themselves.
  std::string key;
  Treatment treatment = Treatment::kHonoured;
  std::string default_value;
  std::string help;
};

/// What Limno does with each option that Java Paimon has.
std::vector<ListedOption> ListOptions();

}  // namespace limno::paimon
