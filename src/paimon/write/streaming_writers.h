#pragma once

#include <span>

#include "paimon/write/message.h"

namespace limno::paimon {

/// Refuses rows for the buckets of a primary-key table that another engine's running job writes. Such a job keeps their
/// sequence numbers and hash indexes in memory, so its later rows would lose to ours, or land in a second bucket.
///
/// A job counts as running from its second commit until ten of its usual gaps, an hour at most, pass without one.
Status CheckNoStreamingWriter(const Store& store, std::span<const Increment> increments,
                              std::string_view own_user = "");

}  // namespace limno::paimon
