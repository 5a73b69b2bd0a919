#pragma once

#include "model/subject.h"

namespace cluster {

// The subject of a shard, in which the way that the whole run was planned counts as tested too. Two shards
// are parts of one run if no tested fact differs.
model::Subject subject_of_shard(const model::Run& shard);

}  // namespace cluster
